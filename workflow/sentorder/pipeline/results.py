"""How a rule's result is named and found. docs/architecture.md explains it."""

import inspect
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from string import Formatter
from types import SimpleNamespace
from typing import Any

from sentorder.pipeline import gpus, keys, store
from sentorder.pipeline.code import SCRIPTS
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.publishing import FOLDERS
from sentorder.pipeline.settings import Settings
from sentorder.pipeline.stock import Stock
from sentorder.support.errors import InputError

Lookup = Callable[[Any], Any]  # what Snakemake calls with a job's wildcards


@contextmanager
def one_line_errors() -> Iterator[None]:
    try:
        yield
    except InputError as error:
        sys.exit(f"Error: {error}")


def wildcards_of(definition: Any) -> set[str]:
    return {name for _, name, *_ in Formatter().parse(definition.output[0]) if name} - {"key"}


def check_rule(rule: str, definition: Any, wildcards: dict[str, str]) -> None:
    """No stage would ask for a result that lies elsewhere, so its rule would never run."""
    output, folders = Path(definition.output[0].replace("{kind}", "scores")), FOLDERS.values()
    if output.name != "{key}" or not any(output.is_relative_to(store.STORE / f) for f in folders):
        raise InputError(
            f"The rule {rule} must write to {store.STORE}/FOLDER/.../{{key}}, where FOLDER is one "
            f"of: {', '.join(folders)}."
        )
    if missing := wildcards_of(definition) - set(wildcards):
        raise InputError(
            f"The rule {rule} is asked for without its wildcard `{min(missing)}`. Give it, as in "
            f'made_by("{rule}", {min(missing)}=...).'
        )
    if not (script := SCRIPTS / f"{rule}.py").is_file():
        raise InputError(f"The rule {rule} needs {script}: a script has its rule's name.")


class Results:
    """The store has no folder for an experiment, since experiments share results.

    So an experiment is the wildcard of a target, and the jobs under it find it by their keys.
    """

    def __init__(self, settings: Settings, rules: Any, workflow: Any) -> None:
        self.settings, self.rules, self.workflow = settings, rules, workflow
        self.plans = {n: Plan(settings, n, partial(self.result, n)) for n in settings.experiments}
        self.named: dict[str, dict[tuple, Path]] = {}  # by experiment, rule and wildcards
        self.plan_of_key: dict[str, Plan] = {}
        self.due: dict[Path, str] = {}  # each result that is to be made, and its rule
        # This comes first, because Snakemake remembers which files it has not found.
        self.stocks = {n: Stock(n) for n in self.plans} if workflow.is_main_process else {}

    def result(self, experiment: str, rule: str, **wildcards: str) -> str:
        """Return a rule's output for these wildcards, with the key of its own inputs and params."""
        named, job = self.named[experiment], (rule, *sorted(wildcards.items()))
        if job not in named:
            check_rule(rule, definition := getattr(self.rules, rule), wildcards)
            given = SimpleNamespace(experiment=experiment, **wildcards)
            inputs, params = (
                {n: v(given) if callable(v) else v for n, v in section.items() if n != "after"}
                for section in (definition.input, definition.params)
            )
            key = keys.key(rule, wildcards, inputs, params)
            named[job] = Path(definition.output[0].format(key=key, **wildcards))
            self.plan_of_key.setdefault(key, self.plans[experiment])
        return str(named[job])

    def wanted_by(self, experiment: str) -> list[Path]:
        self.name_results(experiment)
        return list(self.named[experiment].values())

    def name_results(self, experiment: str) -> None:
        """Name every result of an experiment once, and let Snakemake see which are due."""
        if experiment not in self.named:
            self.named[experiment] = {}
            self.plans[experiment].name_every_result()
            if stock := self.stocks.get(experiment):
                for (rule, *_), result in self.named[experiment].items():
                    if stock.is_due(result):
                        self.due[result] = rule
                    store.set_time(result, result in self.due)
                self.plans[experiment].try_own_files(set(self.due))

    @one_line_errors()
    def plan(self, wildcards: Any) -> Plan:
        if not hasattr(wildcards, "key"):
            experiment = getattr(wildcards, "experiment", self.settings.experiment)
            self.name_results(experiment)
            return self.plans[experiment]
        # A job on a cluster is started with its key alone.
        for experiment in (self.settings.experiment, *self.plans):
            if wildcards.key not in self.plan_of_key:
                with suppress(InputError):
                    self.name_results(experiment)
        if wildcards.key not in self.plan_of_key:
            raise InputError("The settings or the code changed while the workflow ran. Run again.")
        return self.plan_of_key[wildcards.key]

    def planned(self, method: Callable[..., Any]) -> Lookup:
        """Call a method of the job's plan, with the wildcards that its parameters name."""
        _, *names = inspect.signature(method).parameters

        @one_line_errors()
        def lookup(wildcards: Any) -> Any:
            return method(self.plan(wildcards), *(getattr(wildcards, name) for name in names))

        return lambda wildcards: lookup(wildcards)

    def made_by(self, rule: str, **fixed: str) -> Lookup:
        """Stand for another rule's result, with the same wildcards but for those given."""

        def lookup(wildcards: Any) -> str:
            names = wildcards_of(getattr(self.rules, rule)) - set(fixed)
            same = {name: getattr(wildcards, name) for name in names if hasattr(wildcards, name)}
            return self.plan(wildcards).result(rule, **same, **fixed)

        return lookup

    def due_result(self, wildcards: Any) -> Path | None:
        self.plan(wildcards)
        return next((result for result in self.due if result.name == wildcards.key), None)

    def force_if_due(self, wildcards: Any) -> list[Path]:
        """A time makes a result due only beside an input's, which some rules lack."""
        result = self.due_result(wildcards)
        return store.force_if(bool(result and result.exists()))

    def own_files_first(self, wildcards: Any) -> list[str]:
        """A fault in a user's file must show before a long job starts, and must not rerun one."""
        return list(self.plan(wildcards).imports()) if self.due_result(wildcards) else []

    def reserve(self, stage: str, gpu: bool | Callable[..., Any] = False) -> dict[str, Lookup]:
        """Return a rule's resources. `gpu` may be a method of the plan, to decide for each job."""
        uses_gpu = self.planned(gpu) if callable(gpu) else lambda wildcards: gpu

        def request(wildcards: Any) -> Any:
            return getattr(self.plan(wildcards).experiment.resources, stage)

        def device(wildcards: Any) -> str:
            is_required = self.settings.device == "auto" and self.plan(wildcards).experiment.gpus
            return "gpu" if is_required else self.settings.device

        return {
            "mem_mb": lambda wildcards: request(wildcards).mem_mb,
            "runtime": lambda wildcards: request(wildcards).minutes,
            "gpu": lambda wildcards: self.gpus(wildcards) if uses_gpu(wildcards) else 0,
            "device": device,
        }

    @property
    def is_on_cluster(self) -> bool:
        return self.workflow.resource_settings.cores is None or self.workflow.remote_exec

    def gpus(self, wildcards: Any) -> int:
        experiment = self.plan(wildcards).experiment
        if self.settings.device != "auto":
            return max(1, experiment.gpus) if self.settings.device == "cuda" else 0
        if "gpus" in experiment.model_fields_set or self.is_on_cluster:
            return experiment.gpus
        return int(bool(gpus.cards()))

    def count_gpus(self) -> None:
        """Let as many jobs run as this machine has cards, unless --resources says how many."""
        if not self.is_on_cluster and "gpu" not in self.workflow.global_resources:
            most = max(experiment.gpus for experiment in self.settings.experiments.values())
            self.workflow.register_resource("gpu", len(gpus.cards()) or max(most, 1))

    def all_cores(self, wildcards: Any) -> int:
        asked = self.plan(wildcards).experiment.resources.threads
        return asked if self.is_on_cluster else self.workflow.cores

    def share_of_cores(self, wildcards: Any) -> int:
        """Models train faster side by side than in turn, so a rule's due jobs share the cores."""
        if self.is_on_cluster:
            return self.all_cores(wildcards)
        if self.gpus(wildcards):  # leave cores for the other cards' jobs, and for decoding
            asked = self.plan(wildcards).experiment.resources.threads
            return max(1, min(asked, self.workflow.cores // (max(1, len(gpus.cards())) + 1)))
        result = self.due_result(wildcards)
        sharing = list(self.due.values()).count(self.due[result]) if result else 1
        return max(1, self.all_cores(wildcards) // sharing)
