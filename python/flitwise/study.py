"""What a study is written with. A study is a module with a function `run(study: Study)`."""

from flitwise._studies.claims import AtLeast, AtMost, Claim, Estimate, Margin, Tolerance
from flitwise._studies.study import Study

__all__ = ["AtLeast", "AtMost", "Claim", "Estimate", "Margin", "Study", "Tolerance"]
