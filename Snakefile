# Run every stage of the experiment that params.yaml names. See docs/workflow.md.

import os
import sys
from pathlib import Path

# The code that runs must be the copy that the keys hash, whichever copy is installed.
sys.path.insert(0, str(Path(workflow.basedir, "workflow")))
os.environ.update(PYTHONPATH=os.pathsep.join(filter(None, [sys.path[0], os.getenv("PYTHONPATH")])))
# No job reports its use, nor does DVC. The libraries read these as they are imported.
os.environ.update(DVC_NO_ANALYTICS="1", HF_HUB_DISABLE_TELEMETRY="1", ORT_DISABLE_TELEMETRY="1")


include: "workflow/rules/common.smk"
include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/write.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/publish.smk"


rule all:
    """Make and publish everything."""
    default_target: True
    input:
        lambda w: published_up_to("report"),


onstart:
    with one_line_errors():
        STOCK.settle()
    publishing.note_wanted(settings.experiment, list(RULE_OF))


onsuccess:
    finish()
