"""Input past a limit is refused before it is loaded whole."""

import gzip
import subprocess
import sys
import zipfile

import pytest

from netbenefit.study import limits
from support import cohorts
from support.cohorts import with_data
from support.results import refusal, write_study
from support.running import ENVIRONMENT

STUDY = cohorts.binary_study()
# Each bomb unpacks to more than this, so that loading it would fail with another message.
CAPPED = """
import resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
from netbenefit.cli import app
app(["check", sys.argv[1]])
"""


def gzip_bomb(folder):
    megabytes = gzip.compress(b"1,1,0.5,0.5\n" * 1_000_000)
    (folder / "a.csv.gz").write_bytes(gzip.compress(b"id,y,good,poor\n") + 200 * megabytes)
    return write_study(folder, with_data(STUDY, path="a.csv.gz"))


def workbook_bomb(folder):
    cohorts.binary(20).to_excel(folder / "a.xlsx")
    with (
        zipfile.ZipFile(folder / "a.xlsx", "a", zipfile.ZIP_DEFLATED, compresslevel=1) as book,
        book.open("xl/sharedStrings2.xml", "w") as part,
    ):
        for _ in range(1100):
            part.write(b" " * 1_000_000)
    return write_study(folder, with_data(STUDY, path="a.xlsx"))


def yaml_bomb(folder):
    lines = ["a0: &a0 [x, x]", *(f"a{i + 1}: &a{i + 1} [{f'*a{i}, ' * 30}x]" for i in range(9))]
    (folder / "study.yaml").write_text("\n".join(lines))
    return folder / "study.yaml"


def deep_yaml(folder):
    (folder / "study.yaml").write_text("data: " + "[" * 50_000)
    return folder / "study.yaml"


def huge_file(folder):
    with (folder / "cohort.csv").open("wb") as file:
        file.truncate(limits.FILE_BYTES + 1)
    return write_study(folder, STUDY)


@pytest.mark.parametrize("make", [gzip_bomb, workbook_bomb, yaml_bomb, deep_yaml, huge_file])
def test_a_bomb_is_refused_under_a_cap_on_memory_and_time(tmp_path, make):
    command = [sys.executable, "-c", CAPPED, make(tmp_path)]
    threads = {"OPENBLAS_NUM_THREADS": "1", "OMP_NUM_THREADS": "1"}
    run = subprocess.run(command, env=ENVIRONMENT | threads, capture_output=True, text=True)
    assert run.returncode == 1
    assert "limit" in run.stderr
    assert "Traceback" not in run.stderr


def including(where):
    return with_data(STUDY, include=[{"where": where, "reason": "r"}])


@pytest.mark.parametrize(
    ("study", "limit"),
    [
        (STUDY | {"models": {f"m{i}": {"risk": "good"} for i in range(21)}}, limits.MODELS),
        (cohorts.with_outcome(STUDY, levels=[*range(13)]), limits.LEVELS),
        (STUDY | {"bootstrap": {"replicates": 10**9}}, limits.REPLICATES),
        (STUDY | {"study": {"title": "x" * 300_000}}, limits.STUDY_FILE_BYTES // 1000),
        (including("age" + " + 1" * 300 + " > 1"), limits.EXPRESSION_CHARACTERS),
        (including("abs(" * 60 + "age" + ")" * 60 + " > 1"), limits.EXPRESSION_NESTING),
    ],
)
def test_the_study_names_the_limit_that_it_passed(tmp_path, study, limit):
    assert str(limit) in refusal(tmp_path, study).replace(",", "")


@pytest.mark.parametrize(("limit", "what"), [("ROWS", "rows"), ("COLUMNS", "columns")])
@pytest.mark.parametrize("name", ["a.csv", "a.parquet", "a.xlsx", "a.dta"])
def test_too_many_rows_or_columns(tmp_path, monkeypatch, name, limit, what):
    frame = cohorts.binary(100)
    writers = {
        "csv": frame.to_csv,
        "parquet": frame.to_parquet,
        "xlsx": frame.to_excel,
        "dta": frame.to_stata,
    }
    writers[name[2:]](tmp_path / name)
    monkeypatch.setattr(limits, limit, 5)
    assert f"limit of 5 {what}" in refusal(tmp_path, with_data(STUDY, path=name))
