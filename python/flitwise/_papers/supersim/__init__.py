"""SuperSim's case studies (McDonald et al., ISPASS 2018)"""

from flitwise._papers.supersim import (
    agreement,
    figure_9,
    figure_10,
    figure_11,
    illustrations,
    parking_lot,
)
from flitwise.study import Study

QUICK = (
    "It has the same switches and links, 64 endpoints in each network, fewer points and shorter "
    "runs. The comparison with SuperSim's own results is not scaled down."
)


def run(study: Study) -> None:
    for part in (agreement, parking_lot, illustrations, figure_9, figure_10, figure_11):
        part.run(study)
