"""Reads a study's data into a cohort and its description."""

from pathlib import Path

import numpy as np
import pandas as pd

from netbenefit.cohort import Cohort, Grouping
from netbenefit.results.description import (
    Description,
    Distribution,
    Exclusion,
    FileRead,
    Flow,
    Group,
)
from netbenefit.study import Study


def read_cohort(study: Study, folder: Path) -> tuple[Cohort, Description]:
    frame = pd.read_csv(folder / study.data.path)
    cohort, description = cohort_from_frame(frame, study)
    read = FileRead(path=study.data.path, format="CSV", rows=len(frame), columns=frame.shape[1])
    return cohort, description.model_copy(update={"files": [read]})


def cohort_from_frame(frame: pd.DataFrame, study: Study) -> tuple[Cohort, Description]:
    outcome, data = study.outcome, study.data
    frame = frame.sort_values(data.id or list(frame.columns)).reset_index(drop=True)
    written = frame[outcome.column].astype(str)
    index = {level: i for i, level in enumerate(outcome.levels)}
    if outcome.has_levels:
        codes = written.map(index).to_numpy(np.int64)
        groups = {level: codes == i for level, i in index.items()}
    else:
        codes = ((written == outcome.event) + 2 * written.isin(outcome.competing)).to_numpy()
        groups = {"event": codes == 1, "no_event": codes == 0}
    time = frame[outcome.time].to_numpy(float) if outcome.time else None
    if time is not None:
        groups = {"event": (codes == 1) & (time <= outcome.horizon)}
        if outcome.competing:
            groups["competing"] = (codes == 2) & (time <= outcome.horizon)
        groups["censored"] = (codes == 0) & (time < outcome.horizon)
        groups["event_free"] = ~np.any(list(groups.values()), axis=0)
    predictions = {}
    for name, model in study.models.items():
        if model.probabilities:
            values = frame[[model.probabilities[level] for level in outcome.levels]]
        elif model.test:
            values = frame[model.test].astype(str) == model.positive
        elif model.class_:
            values = frame[model.class_].astype(str).map(index)
        else:
            values = frame[model.risk or model.score]
        predictions[name] = values.to_numpy(float)
    groupings = {}
    for column in filter(None, [*study.subgroups, data.centre]):
        members, levels = pd.factorize(frame[column].fillna("missing").astype(str), sort=True)
        groupings[column] = Grouping(members, tuple(levels))
    cohort = Cohort(codes, predictions, np.arange(len(frame)), time, groupings=groupings)
    complete = cohort.complete()

    def group(rows):
        found = {}
        for column in data.characteristics:
            values = frame.loc[rows, column]
            missing = int(values.isna().sum())
            if frame[column].dtype.kind in "if" and frame[column].nunique() > 5:
                quartiles = tuple(values.quantile([0.25, 0.5, 0.75]))
                found[column] = Distribution(missing=missing, quartiles=quartiles)
            else:
                counts = {
                    str(v): int((values == v).sum())
                    for v in sorted(frame[column].dropna().unique())
                }
                found[column] = Distribution(missing=missing, counts=counts)
        return Group(n=int(rows.sum()), characteristics=found)

    lost = int((~complete).sum())
    by_outcome = {name: group(rows & complete) for name, rows in groups.items()}
    flow = Flow(
        read=len(frame),
        exclusions=[Exclusion(kind="missing_prediction", count=lost)] if lost else [],
        analysed=int(complete.sum()),
        by_outcome={name: members.n for name, members in by_outcome.items()},
    )
    return cohort, Description(files=[], flow=flow, analysed=group(complete), by_outcome=by_outcome)
