"""Starting a run: the study is checked, the output folder locked and the plan fixed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TextIO

from filelock import FileLock, Timeout

from netbenefit.errors import UserError
from netbenefit.pipeline import stale
from netbenefit.pipeline.layout import BUILD, LOCK, LOGS, OUT_OF_DATE, PRIVATE, PROBLEMS
from netbenefit.pipeline.manifest import manifest_if_any
from netbenefit.pipeline.messages import plainly, relayed
from netbenefit.pipeline.plan import Plan
from netbenefit.pipeline.recipes import make_plan
from netbenefit.study.load import load_study


@dataclass(frozen=True)
class Request:
    """All paths are absolute."""

    study_file: Path
    directory: Path
    """The working directory, which holds `results` unless something names another output."""
    output: Path | None = None
    """Overrides the study's."""
    dry_run: bool = False

    @property
    def default_output(self) -> Path:
        return self.directory / "results" / self.study_file.stem


@contextmanager
def session(request: Request, terminal: TextIO) -> Iterator[Plan]:
    """Hold the output folder for one run, and relay its jobs' messages to the terminal."""
    plan = _plan(request)
    output = Path(plan.output)
    private = output / PRIVATE
    _prepare(private)
    with _locked(private):
        # With the folder ours, Snakemake's locks and records can only be a dead run's. The
        # digests decide what to rerun, and a build is whole or absent.
        shutil.rmtree(private / ".snakemake", ignore_errors=True)
        (private / PROBLEMS).unlink(missing_ok=True)
        plan.save(private)
        if manifest_if_any(output).get("fingerprint") != plan.fingerprint and not request.dry_run:
            stale.mark(output)
        with relayed(private, terminal):
            yield plan


def problems_of(plan: Plan) -> str | None:
    """What a job found wrong, if that is why the run failed."""
    path = Path(plan.output, PRIVATE, PROBLEMS)
    return path.read_text(encoding="utf-8") if path.exists() else None


def stale_notice(output: Path) -> str:
    marked = (output / OUT_OF_DATE).exists()
    return f"\nThe earlier results in {output} are marked as out of date." if marked else ""


def _plan(request: Request) -> Plan:
    output = request.output
    try:
        study = load_study(request.study_file)
        named = request.study_file.parent / study.output if study.output else None
        output = (output or named or request.default_output).resolve()
        plan = make_plan(study, request.study_file, output)
        _require_no_inputs_inside(plan)
    except (UserError, OSError) as error:
        if request.dry_run:
            raise
        default = request.default_output
        outputs = [output] if output else stale.outputs_of_broken(request.study_file, default)
        notices = [stale_notice(folder) for folder in outputs if stale.mark(folder)]
        raise UserError(plainly(error) + "".join(notices)) from error
    return plan


def _require_no_inputs_inside(plan: Plan) -> None:
    output = Path(plan.output)
    for name in [*plan.data, plan.study_file, *plan.texts]:
        path = Path(name).resolve()
        if path.is_relative_to(output) and not path.is_relative_to(output / PRIVATE):
            raise UserError(
                f"The output folder, {output}, holds {path.name}. It is meant to be shared and "
                "must hold no inputs: give `output` a folder of its own, such as `results`."
            )


def _prepare(private: Path) -> None:
    for folder in (BUILD, LOGS):
        (private / folder).mkdir(parents=True, exist_ok=True)
    if not (private / ".gitignore").exists():
        (private / ".gitignore").write_text("# Patient-level data and logs.\n*\n", encoding="utf-8")


@contextmanager
def _locked(private: Path) -> Iterator[None]:
    # The system drops this lock when the process ends, however it ends.
    try:
        lock = FileLock(private / LOCK, thread_local=False).acquire(blocking=False)
    except Timeout:
        raise UserError(
            f"Another run is writing to {private.parent}. Wait for it to end, then run again."
        ) from None
    with lock:
        yield
