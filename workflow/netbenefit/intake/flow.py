"""The account of a cohort: how its files were read, who was left out, and who was analysed."""

from collections.abc import Callable
from pathlib import PureWindowsPath

import numpy as np
import pyarrow.compute as pc

from netbenefit.arrays import Bools
from netbenefit.cohort import unscored
from netbenefit.errors import UserError
from netbenefit.intake import outcomes
from netbenefit.intake.columns import Columns
from netbenefit.intake.describing import Characteristics
from netbenefit.intake.patients import Patients
from netbenefit.results.description import Description, Exclusion, FileRead, Flow, Group
from netbenefit.study import Study


def described(
    study: Study, found: Patients, has_outcome: Bools, analysed: Bools, files: list[Columns]
) -> Description:
    copies, first = found.stack.copies, found.stack.imputation == 0
    unjoined = found.in_any_imputation(
        np.any([*found.unjoined.values(), ~np.ones_like(first)], axis=0)
    )
    lost = {
        "missing_outcome": ~has_outcome,
        "no_prediction_row": has_outcome & unjoined,
        "missing_prediction": has_outcome & ~unjoined & ~analysed,
    }
    steps = [
        Exclusion.model_validate({"kind": k, "count": (v & first).sum()}) for k, v in lost.items()
    ]
    statuses = outcomes.statuses(study.outcome, found.outcome, found.time)
    lacking = {
        n: int((unscored(v) & has_outcome & first).sum()) for n, v in found.predictions.items()
    }
    flow = Flow(
        read=int(first.sum()) + sum(step.count for step in found.exclusions),
        exclusions=found.exclusions + [step for step in steps if step.count],
        analysed=int((analysed & first).sum()),
        by_outcome={key: (rows & analysed).sum() / copies for key, rows in statuses.items()},
        missing_by_model={name: count for name, count in lacking.items() if count},
        unmatched_predictions={PureWindowsPath(f).name: n for f, n in found.strangers.items() if n},
        clusters=None if found.cluster is None else len(np.unique(found.cluster[analysed])),
        imputations=copies if copies > 1 else None,
    )
    describe, left_out = _describer(study, found, first), ~analysed & first
    return Description(
        files=[*map(_how_read, files)],
        flow=flow,
        analysed=describe(analysed),
        by_outcome={key: describe(rows & analysed) for key, rows in statuses.items()},
        excluded=describe(left_out) if left_out.any() else None,
        excluded_by_outcome={k: int((rows & left_out).sum()) for k, rows in statuses.items()},
        merged_references={name: columns for name, columns in found.references.items() if columns},
    )


def _describer(study: Study, found: Patients, first: Bools) -> Callable[[Bools], Group]:
    """Describes patients as they were observed, where the file has the incomplete original."""
    original, name = found.stack.original, study.data.id or ""
    if original is None:
        return lambda rows: found.characteristics.of(rows & first)
    observed = Characteristics.read(original, study.data.characteristics, found.characteristics)
    ours, theirs = found.stack.columns.identifiers(name), original.identifiers(name)
    if not pc.all(pc.is_in(ours, theirs)).as_py() or found.cluster is not None:
        return lambda rows: found.characteristics.of(rows & first)
    return lambda rows: observed.of(np.asarray(pc.is_in(theirs, ours.filter(rows & first))))


def add_development(
    description: Description, study: Study, columns: Columns, like: Characteristics
) -> None:
    present = columns.source.cells
    shared = [name for name in study.data.characteristics if name in present]
    has_outcome = all(name in present for name in outcomes.columns_for(study.outcome))
    if not shared and not has_outcome:
        raise UserError(
            f"{columns.source.name} has none of `data.characteristics`, nor the outcome. Give its "
            "columns the names that they have in the cohort."
        )
    everyone = np.ones(len(columns.source), dtype=bool)
    description.development = Characteristics.read(columns, shared, like).of(everyone)
    if has_outcome:
        statuses = outcomes.statuses(study.outcome, *outcomes.outcome_of(study.outcome, columns))
        description.development_by_outcome = {
            key: int(rows.sum()) for key, rows in statuses.items()
        }


def _how_read(columns: Columns) -> FileRead:
    source = columns.source
    details = (
        source.details | {"decimal mark": "comma"}
        if "," in columns.decimal_marks
        else source.details
    )
    return FileRead(
        path=source.name,
        format=source.format,
        rows=len(source),
        columns=len(source.header),
        details=details,
    )
