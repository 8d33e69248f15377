"""The study file as users type it, `init` and `check`."""

import json

import jsonschema
import openpyxl
import pytest
from ruamel.yaml import YAML
from typer.testing import CliRunner

from netbenefit import UserError
from netbenefit.cli import app
from netbenefit.resources import CONFIG, EXAMPLES
from netbenefit.study.load import load_study
from support import cohorts
from support.results import write_study, write_text

SMALLEST = """\
data: {path: cohort.csv}
outcome: {type: binary, column: y, event: 1}
models:
  good: {risk: good}
decisions:
  treat: {range: [10%, 0.4]}
"""


def invoke(*arguments):
    return CliRunner().invoke(app, [*map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_study_file_as_editors_save_it(tmp_path, encoding):
    text = SMALLEST + "study:\n\xa0 title:\xa0Décès\n"
    (tmp_path / "s.yaml").write_text(text, encoding=encoding, newline="\r\n")
    study = load_study(tmp_path / "s.yaml")
    assert (study.about.title, study.decisions["treat"].range) == ("Décès", (0.1, 0.4))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            SMALLEST + "models:\n  poor: {risk: poor}\n",
            "line 7: models: This key is already on line 3",
        ),
        (SMALLEST.replace("  good", "\tgood"), "spaces, not tabs"),
        (SMALLEST.replace("0.4]", "0.4"), "line 6"),
        (SMALLEST.replace("[10%, 0.4]", "[0,1, 0,4]"), "decimal points"),
        (SMALLEST + "study:\n  title: A model: its validation\n", "put quotes around"),
        (SMALLEST + "study: {title: '{{< env HOME >}}'}", "A title cannot hold"),
        ("", "should have the keys"),
    ],
    ids=range(7),
)
def test_a_mistake_in_the_study_file_is_named(tmp_path, text, cause):
    (tmp_path / "s.yaml").write_text(text)
    with pytest.raises(UserError, match=cause):
        load_study(tmp_path / "s.yaml")


def test_the_schema_is_current_accepts_the_examples_and_rejects_a_typo():
    printed = invoke("schema").stdout
    assert printed == (CONFIG / "study.schema.json").read_text(encoding="utf-8")
    validator, yaml = jsonschema.Draft202012Validator(json.loads(printed)), YAML(typ="safe")
    for study in [SMALLEST, *EXAMPLES.glob("*/study.yaml")]:
        validator.validate(yaml.load(study))
    assert not validator.is_valid(yaml.load(SMALLEST.replace("risk:", "risks_in:")))


def test_from_a_messy_workbook_to_a_checked_study(tmp_path):
    frame, book = cohorts.binary(), openpyxl.Workbook()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Export: 2024".replace(":", ""))
    for row in [["Sepsis audit"], [], ["Record ID", "Sex", "Died?", "Model risk (%)", "Age"]]:
        sheet.append(row)
    for row in frame.itertuples():
        sheet.append([row.id, row.sex, ["No", "Yes "][row.y], round(100 * row.good, 2), row.age])
    book.save(tmp_path / "my data.xlsx")
    assert invoke("init", tmp_path / "mine", "--data", tmp_path / "my data.xlsx").exit_code == 0
    study = tmp_path / "mine" / "study.yaml"
    assert invoke("check", study).stderr.startswith("2 problems")
    study.write_text(study.read_text().replace("range:", "range: [0.1, 0.3]"))
    assert "event" in invoke("check", study).stderr
    study.write_text(study.read_text().replace("event:  ", "event: Yes "))
    checked = invoke("check", study)
    assert checked.exit_code == 0
    assert f"{frame['y'].sum()} of 400 have the event Yes" in checked.stdout
    assert f"mean {frame['good'].mean():.1%}" in checked.stdout


def test_init_finds_the_probabilities_of_each_level(tmp_path):
    cohorts.ordinal().to_csv(tmp_path / "a.csv", index=False)
    invoke("init", tmp_path, "--data", tmp_path / "a.csv")
    draft = YAML(typ="safe").load(tmp_path / "study.yaml")
    assert draft["models"] == cohorts.ordinal_study()["models"]
    assert (draft["outcome"]["column"], draft["outcome"]["type"]) == ("y", None)


def test_init_overwrites_nothing(tmp_path):
    write_text(tmp_path, background="Mine.")
    assert invoke("init", tmp_path, "--example", "nodal_burden").exit_code == 1
    assert not (tmp_path / "study.yaml").exists()
    assert invoke("init", tmp_path).exit_code == 0
    assert "already has `study.yaml`" in invoke("init", tmp_path).stderr
    assert (tmp_path / "text" / "background.md").read_text() == "Mine."


def test_check_lists_problems_of_the_data_and_the_text_together(tmp_path):
    write_text(tmp_path, limitations="One.\n\n{{ result('auroc', 'god') }}")
    study = cohorts.binary_study(study={"text": "text"})
    checked = invoke("check", write_study(tmp_path, study, cohorts.binary().assign(poor=7)))
    assert "column `poor`" in checked.stderr
    assert (
        "text/limitations.md, line 3: `god` is not a strategy. Did you mean `good`?"
        in checked.stderr
    )
    assert not (tmp_path / "results").exists()
