# The settings and the helpers that all rules use.
#
# paths(PATTERN, name=VALUES)  is expand(), but leaves the job's own wildcards for Snakemake.
# plan.NAME                    returns what params.yaml implies for a job: see pipeline/plan/.
# code_of(SCRIPT)              hashes the code that a script imports, so that an edit reruns it.
# machine.reserve(STAGE)       requests a job's memory, time and GPUs: see pipeline/resources.py.
# record.json                  lists a job's settings, code, inputs and files. A job whose record
#                              still matches ends at once, so an upstream result that comes out
#                              the same causes no further work.
#
# Each job writes one folder, and the report's jobs also write to results/. An input represents all
# the files that its record lists. For example, sentorder.json, the model card, represents the
# weights and the tokenizer beside it.
# Outputs are marked update(), because a job replaces them only once the new ones are complete.

from functools import partial

from sentorder.pipeline.graph import JobGraph
from sentorder.pipeline.params import load_settings, one_line_errors
from sentorder.pipeline.plan import PlanLookups, code_of
from sentorder.pipeline.resources import Machine
from sentorder.pipeline.shipped import ShippedResults
from sentorder.pipeline.targets import Targets

with one_line_errors():
    settings = load_settings(Path("params.yaml"), config)
SPLIT = settings.score.split
paths = partial(expand, allow_missing=True)
plan = PlanLookups(settings)
machine = Machine(settings, workflow)
graph = JobGraph(workflow)
shipped = ShippedResults(graph, plan)
targets = Targets(shipped, overrides=list(config))

# By default glibc returns large buffers to the system after every training step, which costs a
# fifth of the training time. Before version 2.35, it ignores an mmap threshold above this one.
os.environ.update(MALLOC_TRIM_THRESHOLD_="1000000000", MALLOC_MMAP_THRESHOLD_="33554432")
os.environ.update(DVC_NO_ANALYTICS="1")
# The mirror changes no result, so jobs get it from the environment, and not as a param.
os.environ.update(SENTORDER_MIRROR=str(settings.mirror or ""))
# Hide two of Snakemake's warnings. The first is printed for each missing output of a failed job,
# and buries the real error. The second is about files that another rule writes on purpose.
HIDDEN_WARNINGS = ("Cannot restore", "Warning: the following output files of rule further_file")
logger.addFilter(lambda line: not str(line.msg).startswith(HIDDEN_WARNINGS))


wildcard_constraints:
    experiment="|".join(settings.experiments),
    corpus=r"[\w.-]+",
    dataset=r"[A-Za-z0-9][\w-]*|_judge",
    scorer=r"[\w-]+",
    decoder=r"[\w-]+",
    part=r"\d+",


def update_outputs(pattern, **values):
    """Return the paths that a pattern expands to, as outputs marked update()."""
    return [update(path) for path in paths(pattern, **values)]


def report_outputs(pattern, names, caption=None):
    """Return one output for each name, marked for inclusion in `snakemake --report`.

    The caption is workflow/report/<caption>.rst, where `caption` defaults to the output's name.
    """
    outputs = []
    for name in names:
        (file,) = update_outputs(pattern, name=name)
        section = {"category": "{experiment}", "subcategory": Path(pattern).parent.name}
        outputs.append(report(file, caption=f"../report/{caption or name}.rst", **section))
    return outputs
