"""What a run is asked for, whether the released paths hold it, and what DVC is then told."""

import atexit
import sys
from collections.abc import Iterator
from itertools import takewhile
from pathlib import Path
from typing import Any

from sentorder.pipeline import origin, publishing, store, versioning
from sentorder.pipeline.code import PACKAGE, SCRIPTS
from sentorder.pipeline.publishing import FOLDERS, Publication
from sentorder.pipeline.results import Results, one_line_errors
from sentorder.support.errors import InputError

STAGES = list(FOLDERS)
OVERVIEW = Path("results/README.md")


class Targets:
    def __init__(self, results: Results, overrides: list[str]) -> None:
        """`overrides` are the keys that --config sets."""
        self.results, self.settings, self.overrides = results, results.settings, overrides
        self.notes = {name: each.note for name, each in self.settings.experiments.items()}
        self.sources = [Path("params.yaml"), PACKAGE.parent, self.settings.local_folder]
        self.source_times = versioning.times_of(*self.sources)

    def by_name(self) -> Iterator[tuple[str, str, str]]:
        """Yield each name that can be asked for, with its experiment and its last stage."""
        yield from ((stage, self.settings.experiment, stage) for stage in STAGES)
        taken = {"all", "everything", *STAGES, *(script.stem for script in SCRIPTS.glob("*.py"))}
        yield from ((n, n, STAGES[-1]) for n in self.settings.experiments if n not in taken)

    @one_line_errors()
    def listings(self, experiment: str, last: str) -> list[Path]:
        """To force a stage's name is to force its jobs."""
        results, asked = (
            self.results_in(experiment, FOLDERS[last]),
            self.results.workflow.dag_settings,
        )
        if last != STAGES[0]:
            self.results.plans[experiment].require_something_to_measure()
        if last in asked.forcerun or (asked.forcetargets and last in asked.targets):
            for result in results:
                store.set_time(result, is_due=True)
        stages = STAGES[: STAGES.index(last) + 1]
        return [Publication(experiment, FOLDERS[stage]).listing for stage in stages]

    @one_line_errors()
    def results_in(self, experiment: str, folder: str) -> list[Path]:
        wanted = self.results.wanted_by(experiment)
        return [result for result in wanted if result.is_relative_to(store.STORE / folder)]

    def is_current(self, experiment: str, folder: str) -> bool:
        return Publication(experiment, folder).is_current(self.results_in(experiment, folder))

    def current_stages(self, experiment: str) -> list[str]:
        return list(takewhile(lambda stage: self.is_current(experiment, FOLDERS[stage]), STAGES))

    def force_unless_published(self, wildcards: Any) -> list[Path]:
        """Snakemake skips `onsuccess` if it has nothing to do, so what DVC lacks is published."""
        experiment, folder = wildcards.experiment, wildcards.folder
        if not self.is_current(experiment, folder):
            return store.force_if(True)
        stages = set() if self.obstacle(experiment) is not None else versioning.uncommitted()
        return store.force_if(folder in map(FOLDERS.get, stages))

    @one_line_errors()
    def source_of(self, wildcards: Any) -> Path:
        """Return the result that a file under data/ or results/ is a copy of."""
        experiment, file = wildcards.experiment, wildcards.file
        wanted = self.results.wanted_by(experiment)
        if wildcards.root == "results":
            source = self.results.plans[experiment].report_sources().get(file)
        else:
            holders = (str(r) for r in wanted if file.startswith(f"{store.place_of(r)}/"))
            source = next(holders, None)
        if not source:
            raise InputError(f"The experiment '{experiment}' makes no {file}. Check the name.")
        return Path(source)

    @one_line_errors()
    def force_unless_file_is_published(self, wildcards: Any) -> list[Path]:
        target = Path(wildcards.root, wildcards.experiment, wildcards.file)
        return store.force_if(not publishing.is_file_current(self.source_of(wildcards), target))

    def reports_asked_for(self, wildcards: Any) -> list[Path]:
        """The overview waits for the experiments of its run, and takes the others as they are."""
        asked = set(self.results.workflow.dag_settings.targets)
        asked |= {self.settings.experiment} if asked & {"all", STAGES[-1]} else set()
        names = [
            name
            for name, experiment in self.settings.experiments.items()
            if name in asked or ("everything" in asked and not experiment.gpus)
        ]
        return [listing for name in names for listing in self.listings(name, STAGES[-1])]

    @one_line_errors()
    def force_unless_overview_is_current(self, wildcards: Any) -> list[Path]:
        from sentorder.report.overview import overview  # slow to import, and seldom asked for

        written = OVERVIEW.read_bytes() if OVERVIEW.exists() else None
        return store.force_if(written != overview(OVERVIEW.parent, self.notes).encode())

    def obstacle(self, experiment: str, is_edited: bool = False) -> str | None:
        is_another = bool(self.overrides) or experiment != self.settings.experiment
        return versioning.obstacle(is_another, is_edited)

    @one_line_errors()
    def start(self) -> None:
        origin.note_run(self.settings.local_folder, self.overrides)
        for experiment in self.results.named:
            self.results.stocks[experiment].settle()
            publishing.note_wanted(experiment, self.results.wanted_by(experiment))

    def finish(self) -> None:
        """Tell DVC of the stages that are up to date, and say where the results are."""
        is_edited, lines = versioning.times_of(*self.sources) != self.source_times, []
        for name in self.results.named:
            current, obstacle = self.current_stages(name), self.obstacle(name, is_edited)
            lines.append(versioning.commit(current) if obstacle is None else obstacle)
            if current == STAGES:
                note = self.settings.experiments[name].note
                lines.append(f"Open results/{name}/report.html for the results. {note}".strip())
        # At exit, so that these lines follow Snakemake's own.
        atexit.register(print, *dict.fromkeys(filter(None, lines)), sep="\n", file=sys.stderr)
