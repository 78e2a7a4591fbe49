# Run the experiments that params.yaml names. See docs/workflow.md.

import os
import sys
from pathlib import Path

# The job records hash the package in workflow/, so run that copy, even if another is installed.
package_parent = str(Path(workflow.basedir, "workflow"))
sys.path.insert(0, package_parent)
python_path = filter(None, [package_parent, os.getenv("PYTHONPATH")])
os.environ.update(PYTHONPATH=os.pathsep.join(python_path))


report: "workflow/report/workflow.rst"


include: "workflow/rules/common.smk"


rule all:
    """Make the report of each default experiment, and results/README.md if there are several."""
    default_target: True
    input:
        targets.default_files,


include: "workflow/rules/prepare.smk"
include: "workflow/rules/train.smk"
include: "workflow/rules/score.smk"
include: "workflow/rules/decode.smk"
include: "workflow/rules/select.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/shipped.smk"
include: "workflow/rules/targets.smk"


# This must follow all the rules, because it adds an input function to each.
graph.add_record_checks(shipped.is_used)


onstart:
    targets.on_start()


onsuccess:
    targets.on_finish(succeeded=True)


onerror:
    targets.on_finish(succeeded=False)
