"""The bias of our estimates and the coverage of our intervals, where the truth is known.

    python -m benchmarks.coverage [--datasets 1000] [SETTING ...]

It prints the table of docs/intervals.md. The truth is that of four million uncensored patients,
by formulas that share no code with the package.
"""

import argparse
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import numpy as np
from sklearn.metrics import roc_auc_score

from benchmarks.simulated import COHORTS, study_of
from netbenefit import evaluate
from netbenefit.results.estimates import Estimates

SETTINGS = ["ordinal", "censored", "competing", "clusters", "imputations"]
SIZES = (300, 2000)
# Rubin's rules take only a variance from each imputation's replicates, which needs fewer.
REPLICATES = dict.fromkeys(SETTINGS, 1000) | {"imputations": 200}
POPULATION = 4_000_000
ANY = {"positive": ["some", "severe"], "range": [0.4, 0.7]}
UNIFORM, TREAT_ALL = {"scenario": "uniform"}, {"comparator": "treat_all"}
# Each is of the model `full`: a metric, a decision, a threshold and the rest of its key.
MEASURES = {
    "Net benefit at 20%": ("net_benefit", "main", 0.2, {}),
    "Paired difference at 20%": ("net_benefit", "main", 0.2, {"comparator": "reduced"}),
    "`wauc_snb`": ("wauc_snb", "main", None, UNIFORM),
    "`iwauc_snb`": ("iwauc_snb", "", None, UNIFORM),
    "AUROC": ("auroc", "main", None, {}),
    "Minus treat all at 2%": ("net_benefit", "main", 0.02, TREAT_ALL),
    "Minus treat all at 5%": ("net_benefit", "main", 0.05, TREAT_ALL),
}


def _benefit(event, risk, t):
    return np.mean((risk >= t) * np.where(event, 1, -t / (1 - t)))


def _area(event, risk, low, high):
    middles = low + (high - low) * (np.arange(100) + 0.5) / 100
    return np.mean([_benefit(event, risk, t) for t in middles]) / event.mean()


def truth_of(setting):
    source = "binary" if setting in ("clusters", "imputations") else setting
    people, integrated = COHORTS[source](np.random.default_rng(0), POPULATION), np.nan
    if setting == "ordinal":
        event, full, reduced = (
            people["y"] == "severe",
            people["full_severe"],
            people["reduced_severe"],
        )
    else:
        event, full, reduced = (
            people.get("by_horizon", people["y"]),
            people["full"],
            people["reduced"],
        )
    event, full, reduced = map(np.asarray, (event, full, reduced))
    area = _area(event, full, 0.1, 0.3)
    if setting == "ordinal":
        milder = np.asarray(people["y"] != "none"), np.asarray(1 - people["full_none"])
        integrated = (20 * area + 10 * _area(*milder, *ANY["range"])) / 30
    return np.array(
        [
            _benefit(event, full, 0.2),
            _benefit(event, full, 0.2) - _benefit(event, reduced, 0.2),
            area,
            integrated,
            roc_auc_score(event, full),
            *(_benefit(event, full, t) - _benefit(event, 1, t) for t in (0.02, 0.05)),
        ]
    )


def analysed(setting, n, number):
    """Measures by estimate and limits."""
    study = study_of(setting, ["full", "reduced"], REPLICATES[setting])
    study["bootstrap"]["seed"] = number
    if setting == "ordinal":
        study["decisions"]["any"] = ANY
        study["importance"] = {"main": 20, "any": 10}
    frame = COHORTS[setting](np.random.default_rng([SETTINGS.index(setting), n, number]), n)
    get = Estimates(evaluate(frame, study)).get
    rows = [get(metric, "full", target, x, **key) for metric, target, x, key in MEASURES.values()]
    return [(row.estimate, row.lower, row.upper) if row else (np.nan,) * 3 for row in rows]


def summary(found, truth):
    """Bias, and coverage among the data sets that have an interval."""
    estimate, lower, upper = found.T
    given = ~np.isnan(lower)
    covered = ((lower <= truth) & (truth <= upper)).sum()
    coverage = f"{covered / given.sum():.1%}" if given.any() else "none given"
    coverage += f" of {given.sum()}" * bool(0 < given.sum() < len(found))
    bias = f"{np.nanmean(estimate) - truth:+z.4f}".replace("+0.0000", "0.0000").replace("-", "−")
    return f"{bias} | {coverage}"


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("settings", nargs="*", default=SETTINGS)
    parser.add_argument("--datasets", type=int, default=1000)
    options = parser.parse_args()
    by_size = "".join(f" Bias, n = {n:,} | Coverage |" for n in SIZES)
    print(f"| Setting | Measure | Truth |{by_size}\n{'|---' * 7}|")
    with ProcessPoolExecutor() as pool:
        for setting in options.settings:
            jobs = [
                pool.map(partial(analysed, setting, n), range(options.datasets), chunksize=10)
                for n in SIZES
            ]
            found = np.array([[*job] for job in jobs])
            for index, (name, truth) in enumerate(zip(MEASURES, truth_of(setting), strict=True)):
                if not np.isnan(truth):
                    cells = " | ".join(summary(each[:, index], truth) for each in found)
                    print(f"| {setting} | {name} | {truth:.4f} | {cells} |", flush=True)


if __name__ == "__main__":
    main()
