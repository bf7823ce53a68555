"""FlexVC (Fuentes, Vallejo, Beivide, Minkenberg and Valero, IPDPS 2017)"""

from flitwise._papers.flexvc import (
    buffer_sizes,
    damq,
    oblivious,
    paths,
    piggyback,
    request_reply,
    slim_fly,
    stashing,
)
from flitwise.study import Study

QUICK = (
    "It has the same routers and links, 72 nodes in the dragonfly, fewer loads and shorter runs."
)


def run(study: Study) -> None:
    parts = (paths, oblivious, buffer_sizes, request_reply, piggyback, damq, slim_fly, stashing)
    for part in parts:
        part.run(study)
