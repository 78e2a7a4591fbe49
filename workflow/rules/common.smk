# What the rules are written with. docs/architecture.md explains it.

from sentorder.pipeline.inputs import Input
from sentorder.pipeline.params import load_settings
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.results import Results, one_line_errors
from sentorder.pipeline.store import force_if
from sentorder.pipeline.targets import OVERVIEW, Targets
from sentorder.scoring.scorers import SCORERS

# glibc would hand large buffers back after every training step, which costs a fifth of the time.
# Before 2.35 it ignores an mmap threshold above this one.
os.environ.update(MALLOC_TRIM_THRESHOLD_="1000000000", MALLOC_MMAP_THRESHOLD_="33554432")
os.environ.update(DVC_NO_ANALYTICS="1")

with one_line_errors():
    settings = load_settings(Path("params.yaml"), config)
    results = Results(settings, rules, workflow)
results.count_gpus()
targets = Targets(results, overrides=list(config))
# made_by("rule") is that rule's result, and planned(Plan.method) is what params.yaml says.
made_by, planned, reserve = results.made_by, results.planned, results.reserve


wildcard_constraints:
    experiment="|".join(settings.experiments),
    key="[0-9a-f]{16}",
    corpus=r"[\w.-]+",
    dataset=r"\w[\w-]*",
    scorer=r"[\w-]+",
    decoder=r"[\w-]+",
    indexing="correct|shuffled|reverse",
    part=r"\d+",
