"""Result folders: written whole or not at all, and never overwritten unasked.

`reading` knows their layout, `writing` stages their files, and a `destination` puts those in place.
"""

from flitwise._store.destination import Destination
from flitwise._store.reading import (
    FILES,
    INCOMING,
    MANIFEST,
    SUMMARY,
    UnreadableError,
    damaged,
    is_torn,
    read,
    read_summary,
    read_versioned,
)
from flitwise._store.writing import files_of, refusal, stage

__all__ = [
    "FILES",
    "INCOMING",
    "MANIFEST",
    "SUMMARY",
    "Destination",
    "UnreadableError",
    "damaged",
    "files_of",
    "is_torn",
    "read",
    "read_summary",
    "read_versioned",
    "refusal",
    "stage",
]
