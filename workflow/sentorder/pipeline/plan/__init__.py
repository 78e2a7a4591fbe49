"""The plan of an experiment: the inputs and params that its settings imply for each job.

`Plan` is built in layers, each a subclass of the one before: corpora, models, decoding, results
and report.
"""

import inspect
from collections.abc import Callable
from typing import Any

from sentorder.pipeline.code import code_hashes
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.settings import Settings

Lookup = Callable[[Any], Any]  # a function that Snakemake calls with a job's wildcards


class PlanLookups:
    """The `plan` object of the rules, which turns each method of `Plan` into a `Lookup`.

    `plan.NAME` calls the method NAME on the plan of the job's experiment. Each argument is the
    wildcard that has the parameter's name, so those names must match the rules' wildcards.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.plans = {name: Plan(settings, name) for name in settings.experiments}

    def for_experiment(self, name: str) -> Plan:
        return self.plans[name]

    def __getattr__(self, name: str) -> Lookup:
        method = getattr(Plan, name)
        _, *wildcard_names = inspect.signature(method).parameters  # the first parameter is self

        def lookup(wildcards: Any) -> Any:
            with one_line_errors():
                plan = self.for_experiment(wildcards.experiment)
                return method(plan, *map(wildcards.get, wildcard_names))

        return lookup


def code_of(script: str, modules: Lookup = lambda wildcards: []) -> Lookup:
    """Return a rule's `code` param: the hashes of a script and of the modules that it imports.

    `modules` returns any further modules that the script loads by name, such as a scorer's.
    """

    def lookup(wildcards: Any) -> dict[str, str]:
        with one_line_errors():
            return code_hashes(script, *modules(wildcards))

    return lookup
