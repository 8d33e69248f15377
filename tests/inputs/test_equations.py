import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from lifelines import CoxPHFitter
from pytest import approx
from scipy.special import expit
from statsmodels.miscmodels.ordinal_model import OrderedModel

from netbenefit import UserError
from netbenefit.study.expressions import Evaluator
from support import cohorts
from support.results import read, refusal

NAMES = cohorts.LEVELS[:3]
FRAME = cohorts.ordinal(200).assign(x=lambda f: (f["m0_moderate"] + f["age"] / 100).round(3))
TERMS = pd.DataFrame(
    {"log(x)": np.log(FRAME["x"]), "sex == 'male'": 1.0 * (FRAME["sex"] == "male")}
)
CODES = FRAME["y"].map(NAMES.index)


def study_with(equation, expected, study):
    """The first patient is the worked example."""
    first = np.asarray(expected)[0].round(3).tolist()
    check = (
        {"probabilities": dict(zip(NAMES, first, strict=True))}
        if np.ndim(first)
        else {"risk": first}
    )
    values = {"x": float(FRAME["x"][0]), "sex": FRAME["sex"][0]}
    return study | {"models": {"m": {"equation": equation | {"check": check | {"values": values}}}}}


def predictions(folder, equation, expected, study=None, frame=FRAME):
    study = study_with(equation, expected, study or cohorts.ordinal_study())
    return read(folder, study, frame)[0].predictions["m"]


def coefficients(values):
    return dict(zip(TERMS, np.asarray(values).tolist(), strict=True))


@pytest.mark.parametrize("link", ["Logit", "Probit", "CLogLog"])
def test_binary_regression_equals_statsmodels(tmp_path, link):
    family = sm.families.Binomial(getattr(sm.families.links, link)())
    fit = sm.GLM(1 * (CODES > 0), sm.add_constant(TERMS), family).fit()
    equation = {"family": "logistic", "link": link.lower(), "intercept": float(fit.params.iloc[0])}
    equation["terms"] = coefficients(fit.params[1:])
    found = predictions(
        tmp_path,
        equation,
        fit.fittedvalues,
        cohorts.binary_study(),
        FRAME.assign(y=1 * (CODES > 0)),
    )
    assert found == approx(fit.fittedvalues.to_numpy())


@pytest.mark.parametrize("link", ["logit", "probit"])
@pytest.mark.parametrize("form", ["cutpoints", "intercepts"])
def test_cumulative_equals_statsmodels(tmp_path, link, form):
    fit = OrderedModel(CODES, TERMS, distr=link).fit(method="bfgs", disp=False)
    cuts = fit.model.transform_threshold_params(fit.params.to_numpy())[1:-1]
    constants = (
        cuts.tolist()
        if form == "cutpoints"
        else dict(zip(NAMES[1:], (-cuts).tolist(), strict=True))
    )
    equation = {
        "family": "cumulative",
        "link": link,
        form: constants,
        "terms": coefficients(fit.params[:2]),
    }
    assert predictions(tmp_path, equation, fit.predict()) == approx(fit.predict())


def by_level(names, table):
    """From rows for the intercept and each term, and a column for each level."""
    rows = [dict(zip(names, row, strict=True)) for row in np.asarray(table).tolist()]
    return {"intercepts": rows[0], "terms": dict(zip(TERMS, rows[1:], strict=True))}


def test_multinomial_equals_statsmodels(tmp_path):
    fit = sm.MNLogit(CODES, sm.add_constant(TERMS)).fit(disp=False)
    equation = {"family": "multinomial"} | by_level(NAMES[1:], fit.params)
    assert predictions(tmp_path, equation, fit.predict()) == approx(fit.predict())


TABLE = np.array([[0.6, -1.1], [0.5, 0.7], [0.2, -0.1]])
A, B = (sm.add_constant(TERMS).to_numpy() @ TABLE).T
GA, GB = expit(A), expit(B)
CA, CB = 1 - np.exp(-np.exp(A)), 1 - np.exp(-np.exp(B))
DIRECT = {
    "without proportional odds": ({"family": "cumulative"}, NAMES[1:], [1 - GA, GA - GB, GB]),
    "cloglog": ({"family": "cumulative", "link": "cloglog"}, NAMES[1:], [1 - CA, CA - CB, CB]),
    "adjacent upwards": ({"family": "adjacent"}, NAMES[1:], [A**0, np.exp(A), np.exp(A + B)]),
    "adjacent downwards": ({"family": "adjacent"}, NAMES[:2], [np.exp(A + B), np.exp(B), A**0]),
    "stopping": ({"family": "continuation"}, NAMES[:2], [GA, (1 - GA) * GB, (1 - GA) * (1 - GB)]),
    "going on": ({"family": "continuation"}, NAMES[1:], [1 - GA, GA * (1 - GB), GA * GB]),
    "backward": (
        {"family": "continuation", "backward": True},
        NAMES[1:],
        [(1 - GB) * (1 - GA), (1 - GB) * GA, GB],
    ),
    "last level as baseline": ({"family": "multinomial"}, NAMES[:2], [np.exp(A), np.exp(B), A**0]),
}


@pytest.mark.parametrize("case", DIRECT)
def test_other_families_equal_a_direct_calculation(tmp_path, case):
    equation, names, relative = DIRECT[case]
    expected = (np.array(relative) / np.sum(relative, axis=0)).T
    assert predictions(tmp_path, equation | by_level(names, TABLE), expected) == approx(expected)


def test_cox_equals_lifelines(tmp_path):
    timed = cohorts.survival(200)[["time", "y"]]
    fit = CoxPHFitter().fit(TERMS.join(timed), "time", "y")
    expected = 1 - fit.predict_survival_function(TERMS, [5]).to_numpy()[0]
    baseline = fit.predict_survival_function(0 * TERMS[:1], [5]).to_numpy().item()
    equation = {"family": "cox", "baseline_survival": baseline, "terms": coefficients(fit.params_)}
    found = predictions(
        tmp_path, equation, expected, cohorts.survival_study(), FRAME.assign(**timed)
    )
    assert found == approx(expected, abs=1e-4)  # lifelines interpolates between event times.


def test_a_worked_example_that_does_not_come_out_is_refused(tmp_path):
    equation, names, relative = DIRECT["without proportional odds"]
    study = study_with(
        equation | by_level(names, TABLE), np.array(relative[::-1]).T, cohorts.ordinal_study()
    )
    assert "the worked example gives" in refusal(tmp_path, study, FRAME)


PATIENTS = pd.DataFrame(
    {"age": [40.0, 70, np.nan], "bmi (kg)": [20.0, 32, 25], "smokes": ["Yes", "no", "no"]}
)


@pytest.mark.parametrize(
    ("term", "expected"),
    [
        ("(age - 60) / 10", [-2, 1, np.nan]),
        ("-age^2 / 100", [-16, -49, np.nan]),
        ("log(min(`bmi (kg)`, 30))", np.log([20, 30, 25])),
        ("smokes == 'yes'", [1, 0, 0]),
        ("age * (smokes != 'yes')", [0, 70, np.nan]),
        ("50 < age <= 70", [0, 1, np.nan]),
        ("age > 50 or smokes == 'no'", [0, 1, 1]),
        ("pos(age - 50)**3", [0, 8000, np.nan]),
        ("rcs(age, [30, 50, 60], 1)", [1000 / 900, (64000 - 24000 + 2000) / 900, np.nan]),
    ],
)
def test_terms(term, expected):
    assert Evaluator(PATIENTS, {})(term) == approx(expected, nan_ok=True)


@pytest.mark.parametrize(
    "term",
    [
        "__import__('os').getcwd()",
        "open('x')",
        "[a for a in age]",
        "lambda: 1",
        "age[0]",
        "9**9**9**9",
        "log(age - 40)",
        "smokes == 'yse'",
    ],
)
def test_anything_but_sound_arithmetic_is_refused(term):
    with pytest.raises(UserError):
        Evaluator(PATIENTS, {})(term)
