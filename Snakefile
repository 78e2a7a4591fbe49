# Run every stage of the experiment that params.yaml names. See docs/workflow.md.

import atexit
import sys
from pathlib import Path

# The code that runs must be the copy that DVC hashes, whichever copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))

from sentorder.pipeline.driver import Driver

driver = Driver(config)


# Asking for every key, and not only the last, keeps old results from hiding missing work.
rule all:
    input:
        driver.outputs(),


include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/report.smk"


onsuccess:
    # At exit, so that these lines follow Snakemake's own.
    atexit.register(print, *driver.finish(), sep="\n", file=sys.stderr)
