"""The GPU check, run on a CPU: it works without pydantic, and it detects wrong scores."""

import subprocess
import sys
from pathlib import Path

# This hides the packages that the check must not need. It also simulates a faulty device, by
# negating the set scorer's scores under the precision `auto`.
PROGRAM = """
import sys
sys.modules.update(dict.fromkeys(["pydantic", "snakemake", "dvc", "platformdirs", "sentencex"]))
import gpu_check

correct_score = gpu_check.score
def faulty_score(scorer, folder, precision, device):
    sign = -1 if (scorer, precision) == ("set", "auto") else 1
    scores = correct_score(scorer, folder, precision, device)
    return [{name: sign * term for name, term in terms.items()} for terms in scores]
gpu_check.score = faulty_score
sys.exit(gpu_check.main("cpu"))
"""


def test_only_the_check_with_wrong_scores_fails():
    command = [sys.executable, "-c", PROGRAM]
    process = subprocess.run(command, cwd=Path(__file__).parent, capture_output=True, text=True)
    first_words = [line.split()[0] for line in process.stdout.splitlines()]
    expected = [*["ok"] * 6, "FAILED", *["ok"] * 5, "torch"]
    assert first_words == expected, process.stdout + process.stderr
    assert process.returncode == 1
