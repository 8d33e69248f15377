"""The study's own settings in words, for tables and sentences alike. All plain text."""

from netbenefit.report import numbers
from netbenefit.report.labels import listed
from netbenefit.study import Distribution, Study


def span(low: float, high: float) -> str:
    return f"{numbers.threshold(low)} to {numbers.threshold(high)}"


def distribution_in_words(distribution: Distribution) -> str:
    if distribution.uniform:
        text = f"uniform from {span(*distribution.uniform)}"
    elif distribution.normal:
        mean, deviation = map(numbers.threshold, distribution.normal)
        text = f"normal with mean {mean} and standard deviation {deviation}"
    elif distribution.beta:
        text = f"beta with shapes {listed(map(numbers.exact, distribution.beta))}"
    else:
        text = f"equal weights on {listed(map(numbers.threshold, distribution.points or []))}"
    return text + (f", cut to {span(*distribution.within)}" if distribution.within else "")


def importance_ratio(study: Study) -> str:
    """Such as "20:10", in the order of the decisions."""
    importance = study.importance or {}
    return ":".join(numbers.exact(importance[name]) for name in study.decisions)
