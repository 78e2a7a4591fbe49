"""Snakemake's jobs, as the records need them: which are due, and what each one rests on."""

import atexit
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.jobs import Job

from sentorder.pipeline import migration
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.record import FORCE_ALL, RECORD_FILE, Record, folder_of, is_forced
from sentorder.support.hashes import sha256
from sentorder.support.workspace import remove

COPIES_SHIPPED = "copy_shipped"  # how the names of those rules begin


class JobGraph:
    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        self.is_inspecting = False

    @property
    def forced(self) -> list[str]:
        """The rules, stages and files that the command line forces."""
        asked = self.workflow.dag_settings
        if asked.forceall:
            return [FORCE_ALL]
        targets = asked.targets if asked.forcetargets else ()
        return [str(name) for name in (*asked.forcerun, *targets)]

    def job(self, rule: Any, wildcards: dict[str, str]) -> Job:
        """Evaluate a rule for some wildcards, without checking its record."""
        was_inspecting = self.is_inspecting  # an input function may inspect other jobs
        self.is_inspecting = True
        try:
            return Job(rule, self.workflow.dag, wildcards)
        finally:
            self.is_inspecting = was_inspecting

    def jobs_behind(self, path: str, stop_at: Callable[[Path], bool] | None = None) -> list[Job]:
        """Return the jobs that make a file from scratch, each after those that it reads."""
        rules = [rule for rule in self.workflow.rules if not rule.name.startswith(COPIES_SHIPPED)]
        jobs: dict[Path, Job] = {}

        def visit(file: str) -> None:
            rule = next((rule for rule in rules if rule.is_producer(file)), None)
            folder = Path(file).parent
            if not rule or folder in jobs or (stop_at and stop_at(folder)):
                return
            job = self.job(rule, rule.get_wildcards(file))
            for source in job.input:
                if source not in job.input.get("after", ()):
                    visit(source)
            jobs[folder] = job

        visit(path)
        return list(jobs.values())

    def check_records(self, is_shipped: Callable[[Path], bool]) -> None:
        """Make every job due whose record is not current, even where Snakemake has no metadata.

        Snakemake calls a job's input functions before it decides what is due. So each rule that
        has a record gets one more input function, which checks it and returns no file.
        """

        @one_line_errors()
        def check(rule: Any, wildcards: Any) -> list[str]:
            if self.workflow.is_main_process and not self.is_inspecting:
                job = self.job(rule, dict(wildcards.items()))
                if rule.name.startswith(COPIES_SHIPPED) == is_shipped(folder_of(job)):
                    self.check_record(job)
            return []

        for rule in self.workflow.rules:
            if rule.output.get("record"):
                rule.set_input(partial(check, rule))

    def check_record(self, job: Job) -> None:
        record = migration.record_of(job)
        if record and "--delete-all-output" in sys.argv:
            atexit.register(delete_undeclared_files, record)
        is_whole = record and not record.damaged_file(read_large_files=False)
        if record and is_whole and not is_forced(job, self.forced):
            # Where Snakemake sees the change too, it gives a better reason than "forced".
            metadata = self.workflow.persistence
            is_seen = metadata.has_metadata(job) and metadata.params_changed(job)
            if is_seen or record.matches(Record.wanted_by(job)):
                return
        self.workflow.dag.forcefiles.add(job.output.record)

    def recorded_jobs(self) -> list[Job]:
        """Return this run's jobs that have a record, due or not, each after those that it reads."""
        jobs = (job for level in self.workflow.dag.toposorted() for job in level)
        return [job for job in jobs if job.output.get("record")]

    def touch_records(self) -> None:
        """Declare the existing results current, as `--touch` has just done for Snakemake."""
        for job in self.recorded_jobs():
            if record := Record.read(folder_of(job)):
                paths = {name: record.path_of(name) for name in record.files}
                if paths and all(map(Path.is_file, paths.values())):
                    files = {name: sha256(path) for name, path in paths.items()}
                    wanted = Record.wanted_by(job)
                    replace(wanted, files=files, data=record.data, runs=record.runs).write()
                    for output in job.output:  # so that none is older than a record that it reads
                        Path(output).touch()


def delete_undeclared_files(record: Record) -> None:
    """Finish `--delete-all-output`, which knows only of the files that a rule names."""
    if not (record.folder / RECORD_FILE).exists():
        for name in record.files:
            remove(record.path_of(name))
