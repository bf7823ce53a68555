"""Many simulations of one config.

`grid` turns variables into points, and `checking` makes of each and the `base` a `task`; together
they are a `design`.

`driver` hands the tasks that a `folder` lacks to a pool, `local` or `cluster`. Both run them in a
`process`, and a `desk` stores their results.
"""

from flitwise._sweep.api import sweep
from flitwise._sweep.results import Point, Sweep

__all__ = ["Point", "Sweep", "sweep"]
