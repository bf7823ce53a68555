"""Configs: `load` checks one, after `lowering` has made plain data of it.

`functions` and `rank` serve the models that are written in Python. `catalogue` and `schema` say
what a config may hold, and `typed` is the base of `flitwise.config`.
"""
