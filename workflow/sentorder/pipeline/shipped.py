"""Shipped results: copies in data/shipped/ that replace downloading, training and scoring."""

import atexit
import logging
import shutil
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import Any

from sentorder.pipeline.graph import JobGraph, copies_shipped
from sentorder.pipeline.history import history_of
from sentorder.pipeline.migration import read_or_migrate_record
from sentorder.pipeline.plan import PlanLookups
from sentorder.pipeline.record import RECORD_FILE, Record, is_forced, result_folder, stage_of
from sentorder.support.hashes import content_hash, value_hash
from sentorder.support.workspace import remove_path

SHIPPED_DIR = Path("data/shipped")
USED_NOTICE = (
    "Nothing was trained for the shipped scores of {experiments}: they are in data/shipped/. "
    "To download, train and score for real, add `--forcerun train`, or change a training setting. "
    "docs/results.md has the cost."
)
# Why a shipped result is not used, by the part of its fingerprint that differs.
CHANGE_NOTICES = {
    "settings": "Their settings have changed, so they are made from scratch.",
    "code": "Their code has changed, or the ready model has, so they are made from scratch. If the "
    "change cannot alter them, run `snakemake --cores 1 accept_shipped` instead.",
}

# A hash of the "settings", and a hash of the "code", of all the jobs that make a result.
Fingerprint = dict[str, str]

log = logging.getLogger(__name__)


def shipped_folder(folder: Path) -> Path:
    """Return the folder in data/shipped/ that corresponds to a result's folder in data/."""
    return SHIPPED_DIR / folder.relative_to("data")


def ship_result(folder: Path, fingerprint: Fingerprint) -> None:
    """Copy a result to data/shipped/, without its corpus text.

    The copy's record has the fingerprint as its params, and the provenance of all upstream jobs.
    """
    record: Any = Record.read(folder)
    runs, corpus_hashes = history_of([str(folder / RECORD_FILE)])
    files = {name: sha for name, sha in record.files.items() if name != "texts.json"}
    target = shipped_folder(folder)
    remove_path(target)
    Record(target, "shipped", fingerprint, files=files, data=corpus_hashes, runs=runs).write()
    for name in files:
        shutil.copyfile(folder / name, target / name)


def accept_current_code(folder: Path, fingerprint: Fingerprint) -> None:
    """Update a shipped result's code hash, unless its settings differ. Its provenance is kept."""
    record: Any = Record.read(shipped_folder(folder))
    if record.params["settings"] == fingerprint["settings"]:
        replace(record, params=fingerprint).write()
    else:
        log.warning("%s was made with other settings, so it is not accepted.", record.folder)


def has_locally_made_result(jobs: list[Any]) -> bool:
    """Return whether the user has already trained or scored with these jobs' current params.

    `jobs` are in dependency order, and the first that has a record decides. Prepared corpora and
    copies of the ready model or of shipped results do not count.
    """
    for job in jobs:
        if stage_of(job) == "prepare" or job.name == "copy_ready":
            continue
        record = read_or_migrate_record(job)
        if record and not copies_shipped(record.rule):
            return record.params == dict(job.params.items())
    return False


class ShippedResults:
    """The shipped results of all experiments, and the decision whether this run uses each.

    Methods take a result's folder under data/<experiment>/, and not that of its shipped copy.
    """

    def __init__(self, graph: JobGraph, plans: PlanLookups) -> None:
        self.graph = graph
        self.plans = plans
        self.used_experiments: set[str] = set()
        self.is_used = cache(self.decide_if_used)
        atexit.register(self.print_notice)

    def fingerprint(self, folder: Path) -> Fingerprint:
        """Return a hash of the settings, and one of the code, of all jobs that make a result."""
        settings = {}
        code: dict[str, str] = {}
        for job in self.graph.upstream_jobs(str(folder / RECORD_FILE)):
            params = dict(job.params.items())
            # Dividing the scoring among jobs changes no score, so hash it as if it had one part.
            if job.name == "score_documents":
                params["settings"] = params["settings"] | {"parts": 1}
                if job.wildcards.part != "1":
                    continue
            code |= params.pop("code")
            local_hashes = [content_hash(Path(name)) for name in job.input.get("local", ())]
            # The ready model counts as code, so that a change to an unused part can be accepted.
            if job.name == "copy_ready":
                code["ready model"] = local_hashes.pop()
            settings[str(result_folder(job))] = (params, local_hashes)
        return {"settings": value_hash(settings), "code": value_hash(code)}

    def fingerprints(self, folders: list[Path]) -> dict[str, Fingerprint]:
        """Return the fingerprint of each result, by its folder."""
        return {str(folder): self.fingerprint(folder) for folder in folders}

    def shippable_folders(self, experiments: Iterable[str]) -> list[Path]:
        """Return the results of these experiments that can be shipped."""
        plans = map(self.plans.for_experiment, experiments)
        return [folder for plan in plans for folder in plan.shippable]

    def folders_with_copy(self) -> list[Path]:
        """Return the results of all experiments that have a copy in data/shipped/."""
        folders = self.shippable_folders(self.plans.settings.experiments)
        return [folder for folder in folders if shipped_folder(folder).exists()]

    def decide_if_used(self, folder: Path) -> bool:
        """Return whether this run uses the shipped copy of a result. `is_used` caches the answer.

        The copy is not used if a job that makes the result is forced, if the user has trained the
        model, or if the fingerprint has changed. In the last case, this prints the reason. If the
        copy is used, its experiment is remembered for `print_notice`. Scores that are reranked are
        used together with their reranked orders, or not at all.
        """
        experiment = folder.parts[1]
        record = Record.read(shipped_folder(folder))
        plan = self.plans.for_experiment(experiment)
        is_allowed = self.plans.settings.use_shipped and folder in plan.shippable
        if not record or not is_allowed:
            return False
        # Reranking again needs a newly trained model, whose scores must then be the ones in use.
        if reranked := plan.reranked_by_scores.get(folder):
            return self.is_used(reranked)
        jobs = self.graph.upstream_jobs(str(folder / RECORD_FILE))
        forced = self.graph.forced
        # `--forcerun train` means from scratch, also for scores that are imported and not trained.
        if "train" in forced or any(is_forced(job, forced) for job in jobs):
            return False
        if has_locally_made_result(jobs[:-1]):
            return False
        for part, current_hash in self.fingerprint(folder).items():
            if record.params[part] != current_hash:
                notice = f"The scores in {record.folder} are not used. {CHANGE_NOTICES[part]}"
                print(notice, file=sys.stderr)
                return False
        self.used_experiments.add(experiment)
        return True

    def input_if_used(self, pattern: str) -> Callable[[Any], str]:
        """Return an input function for the shipped file that `pattern` names.

        If the shipped copy is not used, the function returns a path that does not exist. Snakemake
        then skips the rule, and falls back to the rule that computes the result.
        """

        def shipped_file(wildcards: Any) -> str:
            file = Path(pattern.format(**wildcards))
            folder = Path("data", file.parent.relative_to(SHIPPED_DIR))
            return str(file) if self.is_used(folder) else f"{file} (not in use)"

        return shipped_file

    def datasets_with_text(self, wildcards: Any) -> list[str]:
        """Return the datasets whose text the report can quote without causing a download.

        A dataset whose scores are all shipped is included only if its splits already exist.
        """
        plan = self.plans.for_experiment(wildcards.experiment)
        datasets = []
        for run in plan.ordering_runs():
            folders = [
                Path(each["scores"]).parent for each in run["scorers"].values() if "scores" in each
            ]
            is_all_shipped = folders and all(map(self.is_used, folders))
            if not is_all_shipped or Record.read(plan.data / "corpora/splits" / run["name"]):
                datasets.append(run["name"])
        return datasets

    def print_notice(self) -> None:
        """Say which experiments used shipped scores. It runs at exit, after Snakemake's output."""
        if self.used_experiments and self.graph.workflow.is_main_process:
            experiments = ", ".join(sorted(self.used_experiments))
            print(USED_NOTICE.format(experiments=experiments), file=sys.stderr)
