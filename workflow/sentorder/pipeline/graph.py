"""Connect the job records to Snakemake's job graph: find upstream jobs, and force stale ones."""

import atexit
import sys
from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from snakemake.jobs import Job

from sentorder.pipeline.migration import read_or_migrate_record
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.record import FORCE_ALL, RECORD_FILE, Record, is_forced, result_folder
from sentorder.support.hashes import sha256
from sentorder.support.workspace import remove_path


def copies_shipped(rule_name: str) -> bool:
    """Return whether a rule copies a result from data/shipped/ instead of computing it."""
    return rule_name.startswith("copy_shipped")


class JobGraph:
    """The jobs of a Snakemake workflow, and the operations on them that need their records."""

    def __init__(self, workflow: Any) -> None:
        self.workflow = workflow
        self.is_inspecting = False  # record checks are skipped while this is true

    @property
    def forced(self) -> list[str]:
        """The rules, stages and files that the command line forces."""
        dag_settings = self.workflow.dag_settings
        if dag_settings.forceall:
            return [FORCE_ALL]
        targets = dag_settings.targets if dag_settings.forcetargets else ()
        return [str(name) for name in (*dag_settings.forcerun, *targets)]

    def inspect_job(self, rule: Any, wildcards: dict[str, str]) -> Job:
        """Return the job of a rule with these wildcards, without checking its record."""
        was_inspecting = self.is_inspecting  # an input function may inspect other jobs
        self.is_inspecting = True
        try:
            return Job(rule, self.workflow.dag, wildcards)
        finally:
            self.is_inspecting = was_inspecting

    def upstream_jobs(self, path: str, stop_at: Callable[[Path], bool] | None = None) -> list[Job]:
        """Return the jobs that make a file from scratch, in dependency order, ending with its own.

        Inputs named `after` only delay a job, and are not followed. A result folder for which
        `stop_at` is true is left out, and so are the jobs that only it needs.
        """
        rules = [rule for rule in self.workflow.rules if not copies_shipped(rule.name)]
        jobs: dict[Path, Job] = {}

        def visit(file: str) -> None:
            rule = next((rule for rule in rules if rule.is_producer(file)), None)
            folder = Path(file).parent
            if not rule or folder in jobs or (stop_at and stop_at(folder)):
                return
            job = self.inspect_job(rule, rule.get_wildcards(file))
            for input_file in job.input:
                if input_file not in job.input.get("after", ()):
                    visit(input_file)
            jobs[folder] = job

        visit(path)
        return list(jobs.values())

    def add_record_checks(self, is_shipped: Callable[[Path], bool]) -> None:
        """Make Snakemake rerun every job whose record is stale, even if it has no metadata.

        Snakemake calls a job's input functions before it decides what to run. So each rule that
        writes a record gets one more input function, which checks the record and returns no file.
        """

        @one_line_errors()
        def check(rule: Any, wildcards: Any) -> list[str]:
            if self.workflow.is_main_process and not self.is_inspecting:
                job = self.inspect_job(rule, dict(wildcards.items()))
                # Two rules can write a shipped result. Only the one in use checks the record.
                if copies_shipped(rule.name) == is_shipped(result_folder(job)):
                    self.force_if_stale(job)
            return []

        for rule in self.workflow.rules:
            if rule.output.get("record"):
                rule.set_input(partial(check, rule))

    def force_if_stale(self, job: Job) -> None:
        """Make Snakemake rerun a job if its record is missing or stale, or lists a damaged file.

        A job that the user forces by rule, stage or file is rerun too. Old results are migrated
        first. Under `--delete-all-output`, this also schedules the deletion of the record's files.
        """
        record = read_or_migrate_record(job)
        if record and "--delete-all-output" in sys.argv:
            atexit.register(delete_undeclared_files, record)
        is_intact = record and not record.find_damaged_file(hash_large_files=False)
        if record and is_intact and not is_forced(job, self.forced):
            # If Snakemake sees the change itself, it prints a more useful reason than "forced".
            metadata = self.workflow.persistence
            snakemake_sees_change = metadata.has_metadata(job) and metadata.params_changed(job)
            if snakemake_sees_change or record.matches(Record.expected_for(job)):
                return
        self.workflow.dag.forcefiles.add(job.output.record)

    def jobs_with_records(self) -> list[Job]:
        """Return this run's jobs that write a record, up to date or not, in dependency order."""
        jobs = (job for level in self.workflow.dag.toposorted() for job in level)
        return [job for job in jobs if job.output.get("record")]

    def touch_records(self) -> None:
        """Rewrite the records so that the existing results count as up to date, for `--touch`."""
        for job in self.jobs_with_records():
            record = Record.read(result_folder(job))
            if not record:
                continue
            paths = {name: record.file_path(name) for name in record.files}
            if not paths or not all(path.is_file() for path in paths.values()):
                continue
            files = {name: sha256(path) for name, path in paths.items()}
            expected = Record.expected_for(job)
            replace(expected, files=files, data=record.data, runs=record.runs).write()
            # No output may be older than an upstream record that was just rewritten.
            for output in job.output:
                Path(output).touch()


def delete_undeclared_files(record: Record) -> None:
    """Delete a result's other files if `--delete-all-output` has deleted its record.

    Snakemake itself deletes only the files that a rule declares as outputs.
    """
    if not (record.folder / RECORD_FILE).exists():
        for name in record.files:
            remove_path(record.file_path(name))
