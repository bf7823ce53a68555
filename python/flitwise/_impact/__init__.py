"""Congestion impact: how much longer a victim takes beside an aggressor than alone.

`workloads` names the jobs and `allocation` their nodes. `experiment` runs them as a sweep, for as
long as `timing` is unsure, and `outcome` is what it found.
"""

from flitwise._impact.api import impact
from flitwise._impact.outcome import Impact

__all__ = ["Impact", "impact"]
