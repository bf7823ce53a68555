"""What a study is written with. A study is a module with a function `run(study: Study)`."""

from flitwise._studies.claims import Claim, Estimate, Tolerance
from flitwise._studies.study import Study

__all__ = ["Claim", "Estimate", "Study", "Tolerance"]
