"""Searches by bisection. Each is a sweep that grows by one point at a time."""

from flitwise._search.answer import Search
from flitwise._search.api import saturate, search

__all__ = ["Search", "saturate", "search"]
