"""The command line as a whole: its help and its exit statuses."""

import subprocess
import sys

HELP_SCRIPT = """
import sys
from sentorder.commands.main import main

commands = "order train evaluate title summarize init run".split()
statuses = [main([name, "--help"]) for name in commands] + [main(["order", "--no"])]
print(statuses, {"torch", "numpy", "pyarrow"} & set(sys.modules))
"""


def test_help_imports_no_heavy_library_and_a_usage_error_exits_with_2():
    process = subprocess.run([sys.executable, "-c", HELP_SCRIPT], capture_output=True, text=True)
    assert process.stdout.count("Example") == 7
    assert process.stdout.endswith("[0, 0, 0, 0, 0, 0, 0, 2] set()\n")
