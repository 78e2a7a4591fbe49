"""The benchmarks still fit the package. They are not run here, since tests do not measure time."""

import subprocess
import sys

from project import ROOT

SCRIPT = """
import importlib, pathlib, sys
import pandas as pd
from benchmarks.__main__ import BENCHMARKS
modules = {name: importlib.import_module(f"benchmarks.{name}") for name in BENCHMARKS}
points = pd.DataFrame({"solver": "decode", "n": [2, 3], "seconds": [0.1, 0.2]})
modules["atsp"].plot_times(points, pathlib.Path(sys.argv[1]))
"""


def test_every_benchmark_imports_and_the_plot_is_written(tmp_path):
    subprocess.run([sys.executable, "-c", SCRIPT, tmp_path], cwd=ROOT, check=True)
    assert (tmp_path / "atsp_time_by_n.png").exists()
