"""The GPU check, on a CPU: it runs where pydantic is absent, and it can fail."""

import subprocess
import sys
from pathlib import Path

# On a CPU, the faulty device is 8-bit or bf16 scoring, whose scores are turned round.
PROGRAM = """
import sys
sys.modules.update(dict.fromkeys(["pydantic", "snakemake", "dvc", "platformdirs", "sentencex"]))
import gpu_check

sound = gpu_check.score
def score(scorer, folder, precision, device):
    turned = -1 if (scorer, precision) == ("set", "auto") else 1
    scores = sound(scorer, folder, precision, device)
    return [{name: turned * term for name, term in terms.items()} for terms in scores]
gpu_check.score = score
sys.exit(gpu_check.main("cpu"))
"""


def test_it_passes_what_is_sound_and_fails_what_is_not():
    command, folder = [sys.executable, "-c", PROGRAM], Path(__file__).parent
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    outcomes = [line.split()[0] for line in done.stdout.splitlines()]
    assert outcomes == [*["ok"] * 6, "FAILED", *["ok"] * 5, "torch"], done.stdout + done.stderr
    assert done.returncode == 1
