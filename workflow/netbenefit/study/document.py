"""The study file's YAML as plain mappings, lists and text, with the line of everything in it.

Scalars stay the text that was typed, so `No`, `010` and `None` mean what the data mean by them.
"""

from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError, YAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode, SequenceNode

from netbenefit.decoding import decoded
from netbenefit.errors import UserError
from netbenefit.study import limits
from netbenefit.study.problems import Place, Problem

TOO_DEEP = f"The study nests more than {limits.STUDY_NESTING} levels deep, which is the limit."
TOO_MANY = (
    f"The study holds more than the limit of {limits.STUDY_VALUES:,} keys and values, "
    "counting those that an alias repeats."
)
_SYNTAX_HINTS = {
    "'\\t'": "Indent with spaces, not tabs.",
    "escape": "Write a path with / or between single quotes.",
    "single document": "Remove the `---` that starts a second document.",
}
_SYNTAX_HINT = (
    "Check the indentation and brackets there, and put quotes around text that holds `: ` or "
    "starts with a sign."
)


def _is_quoted(node: Node) -> bool:
    return isinstance(node, ScalarNode) and bool(node.style)


@dataclass
class Document:
    content: object = None
    lines: dict[Place, int] = field(default_factory=dict)
    problems: list[Problem] = field(default_factory=list)
    values: int = 0

    def build(self, node: Node, place: Place) -> object:
        self.values += 1
        if len(place) > limits.STUDY_NESTING:
            raise UserError(TOO_DEEP)
        if self.values > limits.STUDY_VALUES:
            raise UserError(TOO_MANY)
        self.lines.setdefault(place, node.start_mark.line + 1)
        if node.tag and not node.tag.startswith("tag:yaml.org,2002:"):
            self.problems.append(Problem(place, "Text that starts with `!` needs quotes."))
        if isinstance(node, MappingNode):
            return self._mapping(node, place)
        if isinstance(node, SequenceNode):
            return [self.build(item, (*place, i)) for i, item in enumerate(node.value)]
        return node.value if node.value or _is_quoted(node) else None

    def _mapping(self, node: MappingNode, place: Place) -> dict[str, object]:
        own: dict[str, object] = {}
        merged: dict[str, object] = {}
        first_lines: dict[str, int] = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, ScalarNode):
                raise UserError(f"The key on line {line} has brackets, so it needs quotes.")
            key = key_node.value.strip()
            self.lines[*place, key] = line
            if key in first_lines:
                again = f"This key is already on line {first_lines[key]}. Keep one of the two."
                self.problems.append(Problem((*place, key), again))
            first_lines.setdefault(key, line)
            value = self.build(value_node, (*place, key))
            # Programs write a blank as null. In a list, null stays a level's name.
            if value in ("null", "~") and not _is_quoted(value_node):
                value = None
            shared: list[Any] = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(mapping, dict) for mapping in shared):
                for mapping in shared:
                    merged = mapping | merged
            else:
                own[key] = value
        return merged | own


def read_document(path: Path) -> Document:
    try:
        with path.open("rb") as file:
            raw = file.read(limits.STUDY_FILE_BYTES + 1)
    except OSError as error:
        raise UserError(f"Cannot read the study file {path}: {error.strerror}.") from None
    if len(raw) > limits.STUDY_FILE_BYTES:
        raise UserError(
            f"{path.name} is larger than the limit of {limits.STUDY_FILE_BYTES // 1000} kB for a "
            "study file. Give the study's YAML file here, not its data."
        )
    not_text = UserError(f"{path.name} is not plain text. Save it as text, in UTF-8.")
    if (found := decoded(raw)) is None:
        raise not_text
    document = Document()
    try:
        # Text pasted from a web page has no-break spaces, which YAML does not take for spaces.
        root = YAML(typ="base", pure=True).compose(found[0].replace("\xa0", " "))
        document.content = None if root is None else document.build(root, ())
    except MarkedYAMLError as error:
        raise UserError(_syntax_error(path, error)) from None
    except YAMLError:
        raise not_text from None
    except RecursionError:
        raise UserError(f"{path.name}: {TOO_DEEP}") from None
    except UserError as error:
        raise UserError(f"{path.name}: {error}") from None
    return document


def _syntax_error(path: Path, error: MarkedYAMLError) -> str:
    line = error.problem_mark.line + 1
    start = error.context_mark.line + 1 if error.context_mark else line
    where = f"line {line}" if start == line else f"line {line} (in what starts on line {start})"
    said = f"{error.context} {error.problem}"
    hint = next((hint for sign, hint in _SYNTAX_HINTS.items() if sign in said), _SYNTAX_HINT)
    return f"{path.name}, {where}: This is not valid YAML: {error.problem}. {hint}"
