# How a rule's result is named and found. docs/architecture.md explains it.

import re
from contextlib import contextmanager
from functools import cache
from types import SimpleNamespace

from sentorder.errors import InputError
from sentorder.pipeline import keys, publishing, store
from sentorder.pipeline.inputs import Input
from sentorder.pipeline.keys import code
from sentorder.pipeline.params import load_settings

FOLDERS = "|".join([*publishing.FOLDERS.values(), *publishing.RESULT_FOLDERS])
TARGET = rf"(?:\./)?(?:data|results)/([\w-]+)/(?:(?:{FOLDERS})/|report\.html$|metrics\.json$)"


@contextmanager
def one_line_errors():
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def read_settings():
    """A target such as results/cpu/tables/table3_all.tex names its own experiment."""
    settings = load_settings(Path("params.yaml"), config)
    # Snakemake tells a Snakefile of its targets only after it has been read.
    targets = (re.match(TARGET, argument) for argument in sys.argv[1:])
    named = {target[1] for target in targets if target}
    if len(named := named & set(settings.experiments)) > 1:
        raise InputError("The targets belong to several experiments. Ask for one's at a time.")
    if named - {settings.experiment}:
        config["experiment"] = named.pop()
        return load_settings(Path("params.yaml"), config)
    return settings


with one_line_errors():
    settings = read_settings()
experiment, SPLIT = settings.chosen, settings.score.split
datasets = experiment.datasets | experiment.held_out
LOGS = Path("logs", settings.experiment)
RULE_OF = {}  # of each result that `result` has named


wildcard_constraints:
    key="[0-9a-f]{16}",
    corpus=r"[\w.-]+",
    dataset=r"[A-Za-z0-9][\w-]*",
    scorer=r"[\w-]+",
    decoder=r"[\w-]+",
    indexing="correct|shuffled|reverse",
    part=r"\d+",


@cache
def result(rule: str, **wildcards: str) -> str:
    """Return a rule's output for these wildcards, with the key of its own inputs and params."""
    definition, job = getattr(rules, rule), SimpleNamespace(**wildcards)
    inputs, params = (
        {name: v(job) if callable(v) else v for name, v in section.items() if name != "after"}
        for section in (definition.input, definition.params)
    )
    key = keys.key(rule, wildcards, inputs, params)
    RULE_OF[path := Path(definition.output[0].format(key=key, **wildcards))] = rule
    return str(path)


def file_of(module: str) -> str:
    return f"{module.removeprefix('sentorder.').replace('.', '/')}.py"


include: "lookups/corpora.smk"
include: "lookups/models.smk"
include: "lookups/decoders.smk"
include: "lookups/report.smk"
include: "lookups/publishing.smk"
include: "lookups/resources.smk"
