"""Other simulators, and the `cases` on which `compare.py` times Flitwise beside them."""
