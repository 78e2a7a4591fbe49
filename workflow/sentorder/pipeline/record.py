"""The record that each job writes beside its output: what it was made from, and what it wrote.

Snakemake's own metadata does not travel with `dvc pull`, and Snakemake reruns everything below a
job whose output came out the same. The record covers both gaps.
"""

from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

from sentorder.support.hashes import combined_hash, content_hash, sha256
from sentorder.support.storage import FileFormat

RECORD = FileFormat("record", 1)
RECORD_FILE = "record.json"
# The stage that fills each folder of data/<experiment>/.
STAGES = {
    "corpora": "prepare",
    "models": "train",
    "scores": "score",
    "predictions": "decode",
    "report": "report",
}
FORCE_ALL = "--forceall"
LARGE_BYTES = 16 * 2**20


@dataclass
class Record:
    folder: Path
    rule: str = ""
    params: dict[str, Any] = field(default_factory=dict)
    inputs: dict[str, str | None] = field(default_factory=dict)  # the hash of each
    files: dict[str, str] = field(default_factory=dict)  # the hash of each file that it wrote
    data: dict[str, str] = field(default_factory=dict)  # the hash of each corpus file that it read
    runs: list[dict[str, Any]] = field(default_factory=list)  # several if it was resumed

    @classmethod
    def read(cls, folder: Path) -> Self | None:
        if not (folder / RECORD_FILE).is_file():
            return None
        content = RECORD.read_json(folder / RECORD_FILE)
        return cls(folder, **{key: content[key] for key in content.keys() - RECORD.stamp.keys()})

    @classmethod
    def wanted_by(cls, job: Any) -> Self:
        """Return the record of a Snakemake job as it would run now, without its results."""
        waited_for = job.input.get("after", ())
        inputs = {str(path): input_hash(Path(path)) for path in job.input if path not in waited_for}
        return cls(folder_of(job), str(job.rule), dict(job.params.items()), inputs)

    def write(self) -> None:
        content = asdict(self)
        del content["folder"]
        RECORD.write_json(self.folder / RECORD_FILE, content)

    def matches(self, wanted: "Record") -> bool:
        return (self.rule, self.params, self.inputs) == (wanted.rule, wanted.params, wanted.inputs)

    def path_of(self, name: str) -> Path:
        """Return where one of its files lies. The report's go to results/, which git holds."""
        _, experiment, stage_folder, *_ = self.folder.parts
        if stage_folder == "report" and name != "section.json":
            return Path("results", experiment, name)
        return self.folder / name

    def damaged_file(self, read_large_files: bool = True) -> Path | None:
        """Return the first of its files that is missing or changed."""
        for name, recorded in self.files.items():
            path = self.path_of(name)
            if not path.is_file():
                return path
            if (read_large_files or path.stat().st_size < LARGE_BYTES) and sha256(path) != recorded:
                return path
        return None


def folder_of(job: Any) -> Path:
    return Path(job.output.record).parent


def stage_of(job: Any) -> str:
    return STAGES[folder_of(job).parts[2]]


def input_hash(path: Path) -> str | None:
    """Return an input's hash. Another job's output stands for all the files of that job."""
    record = Record.read(path.parent)
    if record and path.name in (*record.files, RECORD_FILE):
        return combined_hash(record.files)
    return content_hash(path) if path.exists() else None


def is_forced(job: Any, forced: Collection[str]) -> bool:
    """Say whether the user forced a job, by its rule, its stage or one of its outputs."""
    return any(name in forced for name in (FORCE_ALL, str(job.rule), stage_of(job), *job.output))
