"""What a run is asked for, and what happens when it starts and ends."""

import atexit
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

from sentorder.pipeline import origin, versioning
from sentorder.pipeline.graph import COPIES_SHIPPED
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.plan.report import Plan
from sentorder.pipeline.record import stage_of
from sentorder.pipeline.shipped import Shipped

OVERVIEW = "results/README.md"


class Targets:
    def __init__(self, shipped: Shipped, overrides: list[str]) -> None:
        """`overrides` are the keys that --config sets."""
        self.shipped = shipped
        self.graph = shipped.graph
        self.plan = shipped.plan
        self.settings = shipped.plan.settings
        self.overrides = overrides
        self.notes = {name: each.note for name, each in self.settings.experiments.items()}

    def experiments(self) -> list[str]:
        """Return the experiments that the targets name, and the default ones if they mean those."""
        asked = [Path(target).parts for target in self.graph.workflow.dag_settings.targets]
        words = {word for parts in asked for word in parts[:2]}
        named = [
            name
            for name, experiment in self.settings.experiments.items()
            if name in words or ("everything" in words and not experiment.gpus)
        ]
        return named if named and "all" not in words else [*self.settings.selected, *named]

    @one_line_errors()
    def reports(self, experiments: list[str]) -> list[str]:
        return [file for name in experiments for file in self.plan.of(name).report_files()]

    def default(self, wildcards: Any) -> list[str]:
        reports = self.reports(self.settings.selected)
        return [*reports, OVERVIEW] if len(self.settings.selected) > 1 else reports

    def stage(self, name: str) -> Callable[[Any], list[str]]:
        """Return an input function for the results of a stage that the reports rest on."""

        @one_line_errors()
        def results(wildcards: Any) -> list[str]:
            pages = (f"data/{each}/report/page/record.json" for each in self.experiments())
            jobs = (
                j for page in pages for j in self.graph.jobs_behind(page, self.shipped.stands_in)
            )
            return [job.output[0] for job in jobs if stage_of(job) == name]

        return results

    def splits(self, wildcards: Any) -> list[str]:
        plans = map(self.plan.of, self.experiments())
        return [
            f"{p.data}/corpora/splits/{d}/test.parquet"
            for p in plans
            for d in p.experiment.datasets
        ]

    @one_line_errors()
    def reports_in_overview(self, wildcards: Any) -> list[str]:
        """Return the reports that this run makes. The overview takes the others as they are."""
        from sentorder.report.overview.page import overview  # slow to import

        page = Path(OVERVIEW)
        if page.exists() and page.read_bytes() != overview(page.parent, self.notes).encode():
            self.graph.workflow.dag.forcefiles.add(OVERVIEW)
        is_alone = set(map(str, self.graph.workflow.dag_settings.targets)) == {OVERVIEW}
        return [] if is_alone else self.reports(self.experiments())

    def ready_model_plan(self) -> Plan:
        return self.plan.of(self.experiments()[0])

    def names(self) -> list[str]:
        """Return the experiments that can be asked for by name, since no rule has it."""
        taken = {rule.name for rule in self.graph.workflow.rules}
        return [name for name in self.settings.experiments if name not in taken]

    @one_line_errors()
    def start(self) -> None:
        origin.note_run(self.settings.local_folder, self.overrides, self.graph.forced)
        # A fault in a user's decoder must show before a long training, and not after it.
        for name in self.settings.decode.own:
            self.plan.of(self.settings.selected[0]).own_decoder(name).try_out()

    def finish(self, succeeded: bool) -> None:
        """Version what was made, and say where the results are."""
        if self.graph.workflow.touch:
            self.graph.touch_records()
        jobs = self.graph.recorded_jobs()
        made = (job for job in jobs if stage_of(job) in ("prepare", "train", "score"))
        own = {job.wildcards.experiment for job in made if not job.name.startswith(COPIES_SHIPPED)}
        lines = [versioning.commit({job.wildcards.experiment for job in jobs}, own)]
        for job in jobs:
            if succeeded and job.name == "write_page":
                note = self.notes[job.wildcards.experiment]
                lines.append(f"Open {job.output.page} for the results. {note}".strip())
        # At exit, so that these lines follow Snakemake's own.
        atexit.register(print, *filter(None, lines), sep="\n", file=sys.stderr)
