# What the rules are written with.
#
# paths(PATTERN, name=VALUES)  is expand(), which leaves the job's own wildcards for Snakemake.
# plan.NAME                    looks up what params.yaml says for a job: see pipeline/plan/.
# code_of(SCRIPT)              hashes the code that a script imports, so that an edit reruns it.
# record.json                  lists a job's settings, code, inputs and files. A job whose record
#                              still matches ends at once, so an unchanged result redoes nothing.
#
# Each job writes one folder, and those of the report also write to results/. An input stands for
# all the files that its record lists. So sentorder.json, a model's card, stands for the weights
# and the tokenizer beside it.
# Outputs are marked update(), because a job replaces them only once the new ones are whole.

from functools import partial

from sentorder.pipeline.graph import JobGraph
from sentorder.pipeline.params import load_settings, one_line_errors
from sentorder.pipeline.plan import Lookups, code_of
from sentorder.pipeline.resources import Machine
from sentorder.pipeline.shipped import Shipped
from sentorder.pipeline.targets import Targets
from sentorder.scoring.scorers import SCORERS

with one_line_errors():
    settings = load_settings(Path("params.yaml"), config)
SPLIT = settings.score.split
paths = partial(expand, allow_missing=True)
plan = Lookups(settings)
machine = Machine(settings, workflow)
graph = JobGraph(workflow)
shipped = Shipped(graph, plan)
targets = Targets(shipped, overrides=list(config))

# glibc would hand large buffers back after every training step, which costs a fifth of the time.
# Before 2.35 it ignores an mmap threshold above this one.
os.environ.update(MALLOC_TRIM_THRESHOLD_="1000000000", MALLOC_MMAP_THRESHOLD_="33554432")
os.environ.update(DVC_NO_ANALYTICS="1")
# The mirror changes no result, so it is not a param.
os.environ.update(SENTORDER_MIRROR=str(settings.mirror or ""))
# Snakemake warns of each missing output of a failed job, which hides the error, and of the files
# of further_file, which another rule writes on purpose.
NOISE = ("Cannot restore", "Warning: the following output files of rule further_file")
logger.addFilter(lambda line: not str(line.msg).startswith(NOISE))


wildcard_constraints:
    experiment="|".join(settings.experiments),
    corpus=r"[\w.-]+",
    dataset=r"[A-Za-z0-9][\w-]*|_judge",
    scorer=r"[\w-]+",
    decoder=r"[\w-]+",
    part=r"\d+",


def updated(pattern, **values):
    """Return the outputs that a pattern expands to."""
    return [update(path) for path in paths(pattern, **values)]


def in_report(pattern, names, caption=None):
    """Return outputs for `snakemake --report`, each with the caption of its name by default."""
    outputs = []
    for name in names:
        (file,) = updated(pattern, name=name)
        place = {"category": "{experiment}", "subcategory": Path(pattern).parent.name}
        outputs.append(report(file, caption=f"../report/{caption or name}.rst", **place))
    return outputs
