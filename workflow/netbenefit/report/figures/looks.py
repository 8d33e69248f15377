"""One colour and line style for each strategy, the same in every figure."""

from netbenefit.report.figures.marks import Look
from netbenefit.study import Study
from netbenefit.study.strategies import BEST_DEFAULT, TREAT_ALL, TREAT_NONE, strategies_of

# Okabe and Ito's colours, without yellow and black, then two of Paul Tol's.
_COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#332288", "#56B4E9", "#882255")
# One fewer than the colours, so that a ninth model does not repeat the first.
_DASHES = (
    (),
    (4, 1.5),
    (5, 1.2, 1, 1.2),
    (1, 1.1),
    (8, 2),
    (4, 1.1, 1, 1.1, 1, 1.1),
    (2.2, 2.2),
)
_MARKERS = "os^vDPX"
_UPDATE_MARKERS = {"intercept": "o", "slope": "s"}
_CUTOFF_MARKERS = "^vD<>ph*"

INK = "#1A1A1A"
NEUTRAL = Look("#4D4D4D")
DIAGONAL = Look("#8C8C8C", (3, 2), 0.7)
TINT = Look("#EEEBE1")


def looks_of(study: Study) -> dict[str, Look]:
    looks = {
        TREAT_ALL: Look("#999999", weight=1.2),
        TREAT_NONE: Look("#000000", weight=0.9),
        BEST_DEFAULT: Look("#666666", weight=1.0, marker="d"),
    }
    for strategy in strategies_of(study):
        index = list(study.models).index(strategy.model)
        colour, dashes = _COLOURS[index % len(_COLOURS)], _DASHES[index % len(_DASHES)]
        if strategy.update:
            marker = _UPDATE_MARKERS[strategy.update]
        elif strategy.cutoff is not None:
            place = study.models[strategy.model].cutoffs.index(strategy.cutoff)
            marker = _CUTOFF_MARKERS[place % len(_CUTOFF_MARKERS)]
        else:
            looks[strategy.name] = Look(colour, dashes, marker=_MARKERS[index % len(_MARKERS)])
            continue
        looks[strategy.name] = Look(colour, dashes, 0.9, marker, derived=True)
    return looks
