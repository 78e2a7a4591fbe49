"""The inputs of the target rules, such as `all` and `train`, and the start and end of a run."""

import atexit
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sentorder.pipeline.graph import copies_shipped
from sentorder.pipeline.origin import export_run_info
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.record import stage_of
from sentorder.pipeline.shipped import ShippedResults
from sentorder.pipeline.versioning import commit_to_dvc

OVERVIEW = "results/README.md"


class Targets:
    """The experiments and files that the command line asks for.

    `overrides` are the keys that --config sets.
    """

    def __init__(self, shipped: ShippedResults, overrides: list[str]) -> None:
        self.shipped = shipped
        self.graph = shipped.graph
        self.plans = shipped.plans
        self.settings = shipped.plans.settings
        self.overrides = overrides
        experiments = self.settings.experiments
        self.notes = {name: experiment.note for name, experiment in experiments.items()}

    def requested_experiments(self) -> list[str]:
        """Return the experiments that the command line's targets refer to.

        A target may be an experiment's name, a path such as `results/<experiment>/...`, or
        `everything`. The default experiments are added if no target names one, or if one is `all`.
        """
        words: set[str] = set()
        for target in self.graph.workflow.dag_settings.targets:
            words.update(Path(target).parts[:2])
        named = [
            name
            for name, experiment in self.settings.experiments.items()
            if name in words or ("everything" in words and not experiment.gpus)
        ]
        if named and "all" not in words:
            return named
        return [*self.settings.default_experiments, *named]

    @one_line_errors()
    def reports(self, experiments: list[str]) -> list[str]:
        """Return the report files of these experiments."""
        plans = map(self.plans.for_experiment, experiments)
        return [file for plan in plans for file in plan.report_files()]

    def default_files(self, wildcards: Any) -> list[str]:
        """Return the reports of the default experiments, and the overview if there are several."""
        files = self.reports(self.settings.default_experiments)
        if len(self.settings.default_experiments) > 1:
            files.append(OVERVIEW)
        return files

    def requested_reports(self, wildcards: Any) -> list[str]:
        """Return the report files of the requested experiments."""
        return self.reports(self.requested_experiments())

    def stage_outputs(self, stage: str) -> Callable[[Any], list[str]]:
        """Return an input function for the outputs of a stage that the requested reports need.

        Jobs that shipped results replace are left out.
        """

        @one_line_errors()
        def outputs(wildcards: Any) -> list[str]:
            files = []
            for experiment in self.requested_experiments():
                page_record = f"data/{experiment}/report/page/record.json"
                jobs = self.graph.upstream_jobs(page_record, stop_at=self.shipped.is_used)
                files += [job.output[0] for job in jobs if stage_of(job) == stage]
            return files

        return outputs

    def test_splits(self, wildcards: Any) -> list[str]:
        """Return the test split of every dataset of the requested experiments."""
        plans = map(self.plans.for_experiment, self.requested_experiments())
        return [
            f"{plan.data}/corpora/splits/{dataset}/test.parquet"
            for plan in plans
            for dataset in plan.experiment.datasets
        ]

    def prompt_files(self, wildcards: Any) -> list[str]:
        """Return the prompts of the requested experiments' ordering datasets that have a corpus."""
        plans = map(self.plans.for_experiment, self.requested_experiments())
        return [
            f"{plan.data}/corpora/prompts/{name}/prompts.jsonl"
            for plan in plans
            for name, dataset in plan.experiment.ordering.items()
            if dataset.corpus
        ]

    def results_to_ship(self) -> list[Path]:
        """Return the results of the requested experiments that `ship_scores` copies."""
        return self.shipped.shippable_folders(self.requested_experiments())

    @one_line_errors()
    def reports_in_overview(self, wildcards: Any) -> list[str]:
        """Return the reports to make before the overview: none if that is the only target.

        The overview also reads other experiments' results, which are not its inputs. So this
        forces the overview if it differs from what the existing results would give.
        """
        from sentorder.report.overview.page import overview  # slow to import

        page = Path(OVERVIEW)
        if page.exists() and page.read_bytes() != overview(page.parent, self.notes).encode():
            self.graph.workflow.dag.forcefiles.add(OVERVIEW)
        is_only_target = set(map(str, self.graph.workflow.dag_settings.targets)) == {OVERVIEW}
        return [] if is_only_target else self.requested_reports(wildcards)

    def ready_model_plan(self) -> Plan:
        """Return the plan of the first requested experiment, whose model `ship` takes."""
        return self.plans.for_experiment(self.requested_experiments()[0])

    def experiment_rule_names(self) -> list[str]:
        """Return the experiments that can have a target rule, because no rule has their name."""
        rule_names = {rule.name for rule in self.graph.workflow.rules}
        return [name for name in self.settings.experiments if name not in rule_names]

    @one_line_errors()
    def on_start(self) -> None:
        """Pass the run's details on to its jobs, and try each of the user's decoders."""
        export_run_info(self.settings.local_folder, self.overrides, self.graph.forced)
        # An error in a user's decoder must show before a long training, and not after it.
        plan = self.plans.for_experiment(self.settings.default_experiments[0])
        for name in self.settings.decode.own:
            plan.own_decoder(name).run_trial()

    def on_finish(self, succeeded: bool) -> None:
        """Commit the run's data to DVC and, if the run succeeded, say where the reports are.

        Under `--touch`, the records are first rewritten so that the results count as up to date.
        """
        if self.graph.workflow.touch:
            self.graph.touch_records()
        jobs = self.graph.jobs_with_records()
        experiments = {job.wildcards.experiment for job in jobs}
        with_own_data = {
            job.wildcards.experiment
            for job in jobs
            if stage_of(job) in ("prepare", "train", "score") and not copies_shipped(job.name)
        }
        lines = []
        if message := commit_to_dvc(experiments, with_own_data):
            lines.append(message)
        for job in jobs:
            if succeeded and job.name == "write_page":
                note = self.notes[job.wildcards.experiment]
                lines.append(f"Open {job.output.page} for the results. {note}".strip())
        # Print at exit, so that these lines follow Snakemake's own.
        atexit.register(print, *lines, sep="\n", file=sys.stderr)
