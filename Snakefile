# Run the experiments that params.yaml names. See docs/workflow.md.

import os
import sys
from pathlib import Path

# The code that runs must be the copy that the records hash, whichever copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


rule all:
    """Make the report of each default experiment, and results/README.md if there are several."""
    default_target: True
    input:
        targets.default,


include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/shipped.smk"
include: "workflow/rules/targets.smk"


graph.check_records(shipped.stands_in)


onstart:
    targets.start()


onsuccess:
    targets.finish(succeeded=True)


onerror:
    targets.finish(succeeded=False)
