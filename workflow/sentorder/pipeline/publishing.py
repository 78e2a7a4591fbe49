"""The released paths: copies of the results that an experiment wants, which DVC and git version.

Each stage's folder lists its results in `published.json`, and the store keeps the list that it last
saw. A difference between the two means that DVC brought other results.
"""

import logging
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from sentorder.errors import InputError
from sentorder.pipeline.store import STORE, digest, files_in, is_fresh, key_file, place_of
from sentorder.report import contents
from sentorder.scoring.scorers import SCORERS
from sentorder.storage import Format
from sentorder.workspace import building, remove

FOLDERS = {
    "prepare": "corpora",
    "train": "models",
    "score": "scores",
    "decode": "predictions",
    "report": "report",
}
RESULT_FOLDERS = ("curves", "examples", "figures", "tables")
CURVE = re.compile(rf".+_({'|'.join(SCORERS)})\.csv")
PUBLISHED = Format("published", 1)
SEEN = STORE / "published"

Listing = dict[str, list]  # the key and the digest of the result at each place

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Publication:
    experiment: str
    folder: str  # a stage's

    @property
    def data(self) -> Path:
        return Path("data", self.experiment)

    @property
    def listing(self) -> Path:
        return self.data / self.folder / "published.json"

    @property
    def seen(self) -> Path:
        return SEEN / self.experiment / f"{self.folder}.json"

    def take_in(self) -> None:
        """Bring the store into line with what DVC, or a user, did at the released paths."""
        seen = read(self.seen)
        before = dict(seen)
        # To make a corpus again would retrain every model on it, so those are only restored.
        obeys_deletion = self.folder != "corpora" and (STORE / self.folder).exists()
        for place, (key, wanted) in read(self.listing).items():
            public, kept = self.data / place, STORE / place / key
            is_known = seen.get(place) == [key, wanted]
            if is_known and obeys_deletion and is_deleted(key, public, kept):
                remove(kept)
                if is_deleted(key, public):
                    del seen[place]  # so that `dvc checkout` can still bring it back
            elif digest(public, key) == wanted:
                if digest(kept, key) is None or (not is_known and digest(kept, key) != wanted):
                    copy(public, kept)
                seen[place] = [key, wanted]
        if seen != before:
            PUBLISHED.write_json(self.seen, {"results": seen})

    def has(self, result: Path) -> bool:
        return is_copy(self.data / place_of(result), result)

    def is_current(self, results: list[Path]) -> bool:
        files = report_files(results) if self.folder == "report" else {}
        return (
            all(map(self.has, results))
            and all((self.results / folder).is_dir() for folder in RESULT_FOLDERS if files)
            and read(self.listing) == listing_of(results)
            and all(is_same(source, self.results / name) for name, source in files.items())
        )

    @property
    def results(self) -> Path:
        return Path("results", self.experiment)

    def publish(self, results: list[Path], whole_stage: bool = True) -> None:
        self.seen.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.seen.with_suffix(".lock")):
            wanted = listing_of(results)
            listed = wanted if whole_stage else read(self.listing) | wanted
            remove(self.listing)  # until all that it lists is there
            known = read(self.seen)
            for older in list((self.data / self.folder).rglob("*.key")):
                place = older.parent.relative_to(self.data).as_posix()
                # Any other folder is a user's copy. An earlier release's key lists no files.
                is_ours = place in known or "files" not in key_file(older.parent, older.stem)
                is_replaced = place in wanted and wanted[place][0] != older.stem
                if is_replaced or (whole_stage and is_ours and place not in wanted):
                    self.retire(place, older.stem)
            for result in results:
                if not self.has(result):
                    copy(result, self.data / place_of(result))
            if whole_stage and self.folder == "report":
                self.publish_results(report_files(results))
            PUBLISHED.write_json(self.listing, {"results": listed})
            seen = wanted if whole_stage else known | wanted
            PUBLISHED.write_json(self.seen, {"results": seen})

    def retire(self, place: str, key: str) -> None:
        """A model that the store lacks, such as an earlier release's, moves there."""
        public, kept = self.data / place, STORE / place / key
        if self.folder == "models" and not kept.exists():
            kept.parent.mkdir(parents=True, exist_ok=True)
            shutil.move(public, kept)
            log.info("The model that was in %s is now in %s", public, kept)
        remove(public)
        for parent in public.parents[: len(Path(place).parts) - 2]:
            with suppress(OSError):
                parent.rmdir()

    def publish_results(self, files: dict[str, Path]) -> None:
        for folder in RESULT_FOLDERS:
            (self.results / folder).mkdir(parents=True, exist_ok=True)  # dvc.yaml names them all
        curves = (file for file in self.results.glob("curves/*.csv") if CURVE.fullmatch(file.name))
        ours = {*contents.report_files(set(contents.TABLES)), *(f"curves/{c.name}" for c in curves)}
        for name in ours - set(files):
            remove(self.results / name)
        for name, source in files.items():
            publish_file(source, self.results / name)


def read(listing: Path) -> Listing:
    try:
        return PUBLISHED.read_json(listing)["results"]
    except InputError:
        return {}


def listing_of(results: list[Path]) -> Listing:
    return {place_of(result): [result.name, digest(result, result.name)] for result in results}


def is_copy(public: Path, result: Path) -> bool:
    return is_fresh(result) and digest(public, result.name) == digest(result, result.name)


def is_deleted(key: str, *folders: Path) -> bool:
    return any(
        not (folder / name).exists()
        for folder in folders
        for name in (f"{key}.key", *key_file(folder, key).get("files", ()))
    )


def copy(source: Path, target: Path) -> None:
    work = STORE / "copying" / target.as_posix().replace("/", ".")
    with building(target, work):
        for name in files_in(source):
            (work / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copyfile(source / name, work / name)


def report_files(results: list[Path]) -> dict[str, Path]:
    """Return the source of each file under `results/<experiment>/`."""
    return {
        name: result / name
        for result in results
        for name in files_in(result)
        if name != "section.json" and not name.endswith(".key")
    }


def is_same(source: Path, target: Path) -> bool:
    return source.is_file() and target.is_file() and source.read_bytes() == target.read_bytes()


def publish_file(source: Path, target: Path) -> None:
    if not source.is_file():
        raise InputError(f"This experiment makes no {target}. Check the name.")
    if not is_same(source, target):
        remove(target)  # it may be a link into DVC's cache
        shutil.copyfile(source, target)


def note_wanted(experiment: str, results: list[Path]) -> None:
    """Keep `prune` from the results of a run that publishes only some, or none yet."""
    listing = {place_of(result): [result.name, None] for result in results}
    PUBLISHED.write_json(SEEN / experiment / "last_run.json", {"results": listing})


def prune(wanted: list[Path]) -> None:
    """Delete the results that are not `wanted`, and that no experiment last used or published."""
    kept = set(wanted) | {
        STORE / place / key
        for seen in SEEN.glob("*/*.json")
        for place, (key, _) in read(seen).items()
    }
    old = {file.parent for file in STORE.rglob("*.key")} - kept
    size = sum((result / name).stat().st_size for result in old for name in files_in(result))
    for result in old:
        remove(result)
    log.info("Deleted %d old results, which took %.0f MB", len(old), size / 1e6)
