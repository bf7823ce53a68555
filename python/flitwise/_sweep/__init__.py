"""Many simulations of one config.

`grid` turns variables into points, `design` checks each and makes it a `task`, and `driver` hands
the tasks that a `folder` lacks to a pool, `local` or `cluster`. Both run them in a `process`.
"""

from flitwise._sweep.api import sweep
from flitwise._sweep.results import Point, Sweep

__all__ = ["Point", "Sweep", "sweep"]
