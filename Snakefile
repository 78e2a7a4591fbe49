# Run every stage of the experiment that params.yaml names. See docs/workflow.md.

import os
import sys
from pathlib import Path

# The code that runs must be the copy that the keys hash, whichever copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/write.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"


rule all:
    """Make and publish everything of the experiment that params.yaml or --config names."""
    default_target: True
    input:
        lambda w: targets.listings(settings.experiment, "report"),


onstart:
    targets.start()


onsuccess:
    targets.finish()
