"""The scores in data/shipped/, which stand in for download, split, training and scoring."""

import atexit
import logging
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.pipeline.graph import JobGraph
from sentorder.pipeline.history import history_of
from sentorder.pipeline.migration import record_of
from sentorder.pipeline.plan import Lookups
from sentorder.pipeline.record import RECORD_FILE, Record, folder_of, is_forced, stage_of
from sentorder.support.hashes import content_hash, value_hash
from sentorder.support.workspace import remove

SHIPPED = Path("data/shipped")
NOTICE = (
    "Nothing was trained for the shipped scores of {experiments}: they are in data/shipped/. "
    "To download, train and score for real, add `--forcerun train`, or change a training setting. "
    "docs/results.md has the cost."
)
CHANGED = {
    "settings": "Their settings have changed, so they are made from scratch.",
    "code": "Their code has changed, so they are made from scratch. If the change cannot alter "
    "them, run `snakemake --cores 1 accept_shipped` instead.",
}

log = logging.getLogger(__name__)


def shipped_copy(folder: Path) -> Path:
    return SHIPPED / folder.relative_to("data")


def ship(folder: Path, fingerprint: dict[str, str]) -> None:
    """Copy a result to data/shipped/ without corpus text, with the runs behind it in its record."""
    made: Any = Record.read(folder)
    runs, data = history_of([str(folder / RECORD_FILE)])
    files = {name: sha for name, sha in made.files.items() if name != "texts.json"}
    remove(target := shipped_copy(folder))
    Record(target, "shipped", fingerprint, {}, files, data, runs).write()
    for name in files:
        shutil.copyfile(folder / name, target / name)


def accept(folder: Path, fingerprint: dict[str, str]) -> None:
    """Let a shipped result stand for today's code. Its provenance stays as it is."""
    record: Any = Record.read(shipped_copy(folder))
    if record.params["settings"] == fingerprint["settings"]:
        replace(record, params=fingerprint).write()
    else:
        log.warning("%s was made with other settings, so it is not accepted.", record.folder)


class Shipped:
    def __init__(self, graph: JobGraph, plan: Lookups) -> None:
        self.graph = graph
        self.plan = plan
        self.used: set[str] = set()
        self.stands_in = cache(self.decide)
        atexit.register(self.announce)

    def fingerprint(self, folder: Path) -> dict[str, str]:
        """Return a hash of the settings, and one of the code, of all the jobs behind a result."""
        settings = {}
        code: dict[str, str] = {}
        for job in self.graph.jobs_behind(str(folder / RECORD_FILE)):
            params = dict(job.params.items())
            if job.name == "score_documents":  # sharing it out among jobs changes no score
                params["settings"] = params["settings"] | {"parts": 1}
                if job.wildcards.part != "1":
                    continue
            code |= params.pop("code")
            local = [content_hash(Path(name)) for name in job.input.get("local", ())]
            settings[str(folder_of(job))] = params, local
        return {"settings": value_hash(settings), "code": value_hash(code)}

    def fingerprints(self, folders: list[Path]) -> dict[str, dict[str, str]]:
        return {str(folder): self.fingerprint(folder) for folder in folders}

    def folders(self, experiments: Iterable[str]) -> list[Path]:
        """Return the results of some experiments that can be shipped."""
        return [folder for name in experiments for folder in self.plan.of(name).shippable]

    def present(self) -> list[Path]:
        folders = self.folders(self.plan.settings.experiments)
        return [folder for folder in folders if shipped_copy(folder).exists()]

    def decide(self, folder: Path) -> bool:
        """Say whether the shipped copy of a result is used. A user's own model comes first."""
        experiment = folder.parts[1]
        record = Record.read(shipped_copy(folder))
        is_allowed = self.plan.settings.use_shipped and folder in self.plan.of(experiment).shippable
        if not record or not is_allowed:
            return False
        jobs = self.graph.jobs_behind(str(folder / RECORD_FILE))
        # `--forcerun train` means from scratch, also for scores that are imported and not trained.
        if "train" in self.graph.forced or any(is_forced(job, self.graph.forced) for job in jobs):
            return False
        for job in jobs[:-1]:
            if stage_of(job) != "prepare" and job.name != "copy_ready" and (own := record_of(job)):
                if own.params == dict(job.params.items()):
                    return False
                break
        for part, now in self.fingerprint(folder).items():
            if record.params[part] != now:
                print(
                    f"The scores in {record.folder} are not used. {CHANGED[part]}", file=sys.stderr
                )
                return False
        self.used.add(experiment)
        return True

    def if_used(self, pattern: str) -> Callable[[Any], str]:
        """Return an input function for a shipped file. Snakemake skips a rule that lacks one."""

        def shipped_file(wildcards: Any) -> str:
            file = Path(pattern.format(**wildcards))
            result = Path("data", file.parent.relative_to(SHIPPED))
            return str(file) if self.stands_in(result) else f"{file} (not in use)"

        return shipped_file

    def quotable(self, wildcards: Any) -> list[str]:
        """Return the datasets whose text the report reads: never one that it must download."""
        plan = self.plan.of(wildcards.experiment)
        at_hand = []
        for run in plan.ordering_runs():
            folders = [Path(file).parent for file in run["scores"].values()]
            is_shipped = folders and all(map(self.stands_in, folders))
            if not is_shipped or Record.read(plan.data / "corpora/splits" / run["name"]):
                at_hand.append(run["name"])
        return at_hand

    def announce(self) -> None:
        """Print the notice at exit, where it follows Snakemake's own lines."""
        if self.used and self.graph.workflow.is_main_process:
            print(NOTICE.format(experiments=", ".join(sorted(self.used))), file=sys.stderr)
