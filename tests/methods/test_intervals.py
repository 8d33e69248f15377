import numpy as np
import pandas as pd
import pytest
from pytest import approx
from scipy import stats

from netbenefit import evaluate
from netbenefit.results.estimates import KEY, Estimates
from netbenefit.stats import precision
from netbenefit.stats.resampling import draw
from support import cohorts
from support.results import assert_same_estimates, curve, estimates_of, net_benefit

FRAME, REPLICATES = cohorts.binary(500), 300


@pytest.fixture(scope="module")
def estimates():
    return estimates_of(
        FRAME, cohorts.binary_study(bootstrap={"replicates": REPLICATES, "level": 0.9})
    )


@pytest.fixture(scope="module")
def resampled():
    """The net benefit of each strategy at 25%, from rows that are really repeated."""
    rows = []
    for counts in draw((len(FRAME),), 1, range(REPLICATES)).T:
        sample = FRAME.loc[FRAME.index.repeat(counts)].assign(treat_all=1, treat_none=0)
        names = ["good", "poor", "treat_all", "treat_none"]
        rows.append({name: net_benefit(sample["y"], sample[name], 0.25) for name in names})
    return pd.DataFrame(rows).round(12)


def test_weights_give_the_intervals_of_resampled_rows(estimates, resampled):
    best_default = resampled[["treat_all", "treat_none"]].max(axis=1)
    for comparator, baseline in {
        "": 0,
        "poor": resampled["poor"],
        "best_default": best_default,
    }.items():
        row = estimates.get("net_benefit", "good", "treat", 0.25, comparator=comparator)
        assert (row.lower, row.upper) == approx(
            np.quantile(resampled["good"] - baseline, [0.05, 0.95])
        )


def test_p_best_and_evpi_equal_brute_force(estimates, resampled):
    leads = resampled.eq(resampled.max(axis=1), axis=0)
    for name, share in leads.div(leads.sum(axis=1), axis=0).mean().items():
        assert curve(estimates, "p_best", name)[0.25] == approx(share)
    expected = resampled.max(axis=1).mean() - resampled.mean().max()
    assert curve(estimates, "evpi", "")[0.25] == approx(expected, abs=1e-11)


def test_a_draw_is_multinomial_over_all_patients():
    counts = draw((2000,), 1, range(400)).astype(int)
    assert {*counts.sum(axis=0)} == {2000}
    assert np.bincount(counts.ravel())[:5] / counts.size == approx(
        stats.binom(2000, 1 / 2000).pmf(range(5)), abs=2e-3
    )
    assert counts[:400].sum(axis=0).std() == approx(np.sqrt(2000 * 0.2 * 0.8), rel=0.1)
    assert stats.chisquare(counts.sum(axis=1)).pvalue > 0.001


def test_an_empty_cell_takes_a_dirichlet_interval(estimates):
    assert curve(estimates, "fn", "good")[0.02] == 0
    cells = [curve(estimates, cell, "good")[0.02] for cell in ("tp", "fp", "fn", "tn")]
    _, _, fn, tn = stats.dirichlet(np.add(cells, 0.5)).rvs(400_000, random_state=1).T
    gain = tn * 0.02 / 0.98 - fn
    row = estimates.get("net_benefit", "good", "treat", 0.02, comparator="treat_all")
    assert row.interval == "dirichlet"
    assert np.mean(gain < row.lower) == approx(0.05, abs=0.012)
    assert row.upper >= row.estimate


def test_with_censoring_that_interval_is_withheld():
    ours = estimates_of(cohorts.survival(), cohorts.survival_study())
    row = ours.get("net_benefit", "good", "treat", 0.05, comparator="treat_all")
    assert np.isfinite(row.estimate)
    assert not row.has_interval
    assert row.status.startswith("no interval")


@pytest.mark.parametrize(
    ("frame", "study"),
    [
        (cohorts.binary(), cohorts.binary_study(updating=["slope"], subgroups=["sex"])),
        (cohorts.ordinal(), cohorts.ordinal_study()),
        (cohorts.survival(competing=True), cohorts.survival_study(True)),
    ],
)
def test_threads_change_nothing_and_the_key_is_unique(frame, study):
    study = study | {"bootstrap": {"replicates": 150}}
    one, several = (Estimates(evaluate(frame, study, threads)) for threads in (1, 3))
    assert_same_estimates(one, several)
    assert not one.table.duplicated(KEY).any()
    assert (one.table["status"][one.table["estimate"].isna()] != "ok").all()


def test_sizes_equal_the_published_examples_of_riley():
    assert precision.for_oe_ratio(0.018, 1, 0.95) == approx(905, abs=1)
    assert np.ceil(precision.for_auroc(0.8, 0.018, 0.1, 0.95)) == 4252


def test_the_size_needed_gives_the_width_asked_for():
    pilot = estimates_of(cohorts.binary(20_000), cohorts.binary_study(precision={}))
    for metric, x, width in [
        ("calibration_slope", None, 0.2),
        ("standardized_net_benefit", 0.25, 0.2),
    ]:
        needed = pilot.get(f"required_n_{metric}", "good", "treat", x).estimate
        study = cohorts.binary_study(bootstrap={"replicates": 1000})
        row = estimates_of(cohorts.binary(20_000), study).get(metric, "good", "treat", x)
        assert (row.upper - row.lower) * np.sqrt(20_000 / needed) == approx(width, rel=0.08)
