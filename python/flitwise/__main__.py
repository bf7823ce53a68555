"""`python -m flitwise` is the command `flitwise`."""

import sys

from flitwise.cli import main

if __name__ == "__main__":
    sys.exit(main())
