"""The typed study file."""

from netbenefit.study.decisions import Decision, Distribution
from netbenefit.study.models import Equation, Model
from netbenefit.study.schema import Outcome, Study

__all__ = ["Decision", "Distribution", "Equation", "Model", "Outcome", "Study"]
