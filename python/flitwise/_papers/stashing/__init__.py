"""Stashing in a high-radix switch (Blumrich, Jiang and Dennison, SC 2018)"""

from flitwise._papers.stashing import (
    errors,
    figure_5,
    figure_6,
    figure_7,
    figure_8,
    figure_9,
    order,
    reservations,
    table_1,
)
from flitwise.study import Study

QUICK = (
    "It has the same switches and links, fewer points and shorter runs. Of the paper's 56 groups, "
    "Figure 5 has 12 and the others 4, and the skeletons of Figure 6 have fewer ranks."
)


def run(study: Study) -> None:
    # A folder that will be refused should not wait for the figures before.
    figure_6.traces_in(study.inputs)
    figures = (figure_5, figure_6, figure_7, figure_8, figure_9)
    for part in (table_1, *figures, errors, reservations, order):
        part.run(study)
