"""The entry point of `python -m sentorder`."""

import sys

from sentorder.commands.main import as_program

sys.exit(as_program())
