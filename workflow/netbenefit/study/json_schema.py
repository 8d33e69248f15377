"""The study file's JSON Schema, for completion in editors."""

import json
from typing import Any

from netbenefit.study.schema import Study


def _as_typed(node: Any) -> Any:
    """The types take `5%` for a number and one item for a list, so an editor must too."""
    if isinstance(node, list):
        return [*map(_as_typed, node)]
    if not isinstance(node, dict):
        return node
    node = {key: _as_typed(value) for key, value in node.items()}
    if node.get("type") == "number":
        return node | {"type": ["number", "string"], "pattern": r"^[-+0-9.eE]+ ?%?$"}
    if node.get("type") == "array" and "items" in node and "properties" not in node["items"]:
        about = {key: node.pop(key) for key in ("title", "description", "default") if key in node}
        return about | {"anyOf": [node, node["items"]]}
    return node


def json_schema() -> str:
    dialect = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    schema = dialect | _as_typed(Study.model_json_schema())
    return json.dumps(schema, indent=1, ensure_ascii=False) + "\n"
