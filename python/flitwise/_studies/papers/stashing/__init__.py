"""Stashing in a high-radix switch (Blumrich, Jiang and Dennison, SC 2018)"""

from flitwise._studies.papers.stashing import figure_5, table_1
from flitwise.study import Study

QUICK = "It has 12 groups of the paper's 56, with the same switches and links, and shorter runs."


def run(study: Study) -> None:
    for part in (table_1, figure_5):
        part.run(study)
