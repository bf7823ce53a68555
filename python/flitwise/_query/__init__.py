"""Filters and statistics over a result's tables, a batch of rows at a time."""

from flitwise._query.api import query

__all__ = ["query"]
