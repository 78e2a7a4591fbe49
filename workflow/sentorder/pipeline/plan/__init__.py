"""What the settings mean for each job: the functions that the rules' inputs and params call."""

import inspect
from collections.abc import Callable
from typing import Any

from sentorder.pipeline.code import code_hashes
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.settings import Settings

Lookup = Callable[[Any], Any]  # what Snakemake calls with a job's wildcards


class Lookups:
    """`plan.NAME` in a rule is the method NAME of the experiment's `Plan`.

    The method is called with the wildcards that its parameters name.
    """

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.of = {name: Plan(settings, name) for name in settings.experiments}.__getitem__

    def __getattr__(self, name: str) -> Lookup:
        method = getattr(Plan, name)
        _, *parameters = inspect.signature(method).parameters

        def lookup(wildcards: Any) -> Any:
            with one_line_errors():
                return method(self.of(wildcards.experiment), *map(wildcards.get, parameters))

        return lookup


def code_of(script: str, modules: Lookup = lambda wildcards: []) -> Lookup:
    """Return a param with the hashes of a script's code, and of `modules` that it loads by name."""

    def lookup(wildcards: Any) -> dict[str, str]:
        with one_line_errors():
            return code_hashes(script, *modules(wildcards))

    return lookup
