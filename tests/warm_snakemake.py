"""Snakemake, with each script forked from a process that has already imported the libraries.

Experiments of a hundred tiny jobs would otherwise spend minutes on imports.
"""

import multiprocessing
import runpy
import subprocess
import threading
from multiprocessing.connection import wait

from snakemake.benchmark import benchmarked

LIBRARIES = ["numba.typed", "pandas", "pyarrow.parquet", "pydantic.main", "scipy.stats", "highspy"]
LIBRARIES += ["snakemake.iocontainers", "snakemake.logging", "matplotlib.figure", "tqdm"]
LIBRARIES += ["sklearn.linear_model", "transformers.models.bert.modeling_bert", "torch._dynamo"]
LIBRARIES += ["transformers.models.auto.tokenization_auto", "rouge_score.rouge_scorer"]
# `start` reads other children's exit codes, and a thread that reads one second is given 255.
REAPING = threading.Lock()


def execute_script(self, path, edit=False):
    process = multiprocessing.get_context("forkserver").Process(target=runpy.run_path, args=[path])
    with REAPING:
        process.start()
    with benchmarked(process.pid, self.bench_record):
        wait([process.sentinel])
    with REAPING:
        process.join()
    if process.exitcode:
        raise subprocess.CalledProcessError(process.exitcode, path)


if __name__ == "__main__":
    from snakemake.cli import main
    from snakemake.script import PythonScript

    multiprocessing.set_forkserver_preload(LIBRARIES)
    PythonScript.execute_script = execute_script
    main()
