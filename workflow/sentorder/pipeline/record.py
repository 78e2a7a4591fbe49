"""The record that each job writes beside its output: what it was made from, and what it wrote.

Snakemake's own metadata does not travel with `dvc pull`, and Snakemake reruns everything downstream
of a job even if the job's output came out the same. The record covers both gaps.
"""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from sentorder.support.hashes import combined_hash, content_hash, sha256
from sentorder.support.storage import FileFormat

RECORD = FileFormat("record", 1)
RECORD_FILE = "record.json"
# The stage that fills each folder of data/<experiment>/, in the order in which the stages run.
STAGES = {
    "corpora": "prepare",
    "models": "train",
    "scores": "score",
    "predictions": "decode",
    "report": "report",
}
FORCE_ALL = "--forceall"  # in a list of forced names, it stands for every job
MIN_LARGE_FILE_BYTES = 16 * 2**20


@dataclass
class Record:
    """The contents of the record.json of a result, which is the folder that one job writes."""

    folder: Path
    rule: str = ""
    params: dict[str, Any] = field(default_factory=dict)  # the job's settings and code hashes
    inputs: dict[str, str | None] = field(default_factory=dict)  # the hash of each input
    files: dict[str, str] = field(default_factory=dict)  # the hash of each file that it wrote
    data: dict[str, str] = field(default_factory=dict)  # the hash of each corpus file that it read
    runs: list[dict[str, Any]] = field(default_factory=list)  # several if the job was resumed

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        """Return the record in a folder, or None if the folder has none."""
        if not (folder / RECORD_FILE).is_file():
            return None
        content = RECORD.read_json(folder / RECORD_FILE)
        field_names = content.keys() - RECORD.stamp.keys()
        return cls(folder, **{name: content[name] for name in field_names})

    @classmethod
    def expected_for(cls, job: Any) -> Self:
        """Return a record with a Snakemake job's current rule, params and inputs, and no files.

        Inputs named `after` only delay the job, so they are left out.
        """
        order_only = job.input.get("after", ())
        inputs = {str(path): input_hash(Path(path)) for path in job.input if path not in order_only}
        return cls(result_folder(job), str(job.rule), dict(job.params.items()), inputs)

    def write(self) -> None:
        """Write the record to record.json in its folder."""
        content = asdict(self)
        del content["folder"]
        RECORD.write_json(self.folder / RECORD_FILE, content)

    def matches(self, other: "Record") -> bool:
        """Return whether two records have the same rule, params and inputs."""
        return (self.rule, self.params, self.inputs) == (other.rule, other.params, other.inputs)

    def file_path(self, name: str) -> Path:
        """Return the path of a listed file. The report's files go to results/, which git tracks."""
        _, experiment, stage_folder, *_ = self.folder.parts
        if stage_folder == "report" and name != "section.json":
            return Path("results", experiment, name)
        return self.folder / name

    def find_damaged_file(self, hash_large_files: bool = True) -> Path | None:
        """Return the first listed file that is missing or changed, or None if all are intact.

        Without `hash_large_files`, a large file is only checked to exist, which is much faster.
        """
        for name, recorded_hash in self.files.items():
            path = self.file_path(name)
            if not path.is_file():
                return path
            should_hash = hash_large_files or path.stat().st_size < MIN_LARGE_FILE_BYTES
            if should_hash and sha256(path) != recorded_hash:
                return path
        return None


def result_folder(job: Any) -> Path:
    """Return the folder that holds a Snakemake job's record."""
    return Path(job.output.record).parent


def stage_of(job: Any) -> str:
    """Return the stage that a Snakemake job belongs to, as one of the values of STAGES."""
    return STAGES[result_folder(job).parts[2]]


def input_hash(path: Path) -> str | None:
    """Return the hash of an input, or None if it does not exist.

    If another job wrote the input, the hash covers all the files that this other job wrote.
    """
    record = Record.read(path.parent)
    if record and path.name in (*record.files, RECORD_FILE):
        return combined_hash(record.files)
    return content_hash(path) if path.exists() else None


def is_forced(job: Any, forced: Collection[str]) -> bool:
    """Return whether the user forced a job, by its rule, its stage or one of its outputs."""
    return any(name in forced for name in (FORCE_ALL, str(job.rule), stage_of(job), *job.output))
