"""The released paths: copies of the results that an experiment wants, which DVC and git version.

Each stage's folder lists its results in `published.json`, and the store keeps the list that it last
saw. A difference between the two means that DVC brought other results.
"""

import logging
import os
import shutil
import sys
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from filelock import FileLock

from sentorder.pipeline import store
from sentorder.pipeline.ownership import is_from_first_release, own_files
from sentorder.pipeline.store import KEY_FILES, STORE, digest, listed_files, place_of
from sentorder.report import contents
from sentorder.support.errors import InputError
from sentorder.support.storage import Format
from sentorder.support.workspace import building, remove

FOLDERS = {
    "prepare": "corpora",
    "train": "models",
    "score": "scores",
    "decode": "predictions",
    "report": "report",
}
RESULT_FOLDERS = ("curves", "examples", "figures", "tables")
PUBLISHED = Format("published", 1)
SEEN = STORE / "published"
SET_ASIDE = STORE / "set_aside"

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

    def note_seen(self, results: Listing) -> None:
        if (seen := read(self.seen)) | results != seen:
            PUBLISHED.write_json(self.seen, {"results": seen | results})

    def has(self, result: Path) -> bool:
        return is_copy(self.data / place_of(result), result)

    def is_current(self, results: list[Path]) -> bool:
        files = report_files(results) if self.folder == "report" else {}
        return (
            all(map(self.has, results))
            and all((self.results / folder).is_dir() for folder in RESULT_FOLDERS if files)
            and read(self.listing) == listing_of(results)
            and all(is_same(result / name, self.results / name) for name, result in files.items())
        )

    @property
    def results(self) -> Path:
        return Path("results", self.experiment)

    def publish(self, results: list[Path], whole_stage: bool = True) -> None:
        self.seen.parent.mkdir(parents=True, exist_ok=True)
        with FileLock(self.seen.with_suffix(".lock")):
            for result in results:
                store.check_whole(result)
            wanted = listing_of(results)
            listed = wanted if whole_stage else read(self.listing) | wanted
            remove(self.listing)  # until all that it lists is there
            known, earlier_files = read(self.seen), set()
            for older in list((self.data / self.folder).rglob(KEY_FILES)):
                public, key = older.parent, older.stem
                place = public.relative_to(self.data).as_posix()
                if not (place in wanted | known or is_from_first_release(public, key, place)):
                    continue  # a user's copy
                earlier_files.update(listed_files(public, key))
                is_replaced = place in wanted and wanted[place][0] != key
                if is_replaced or (whole_stage and place not in wanted):
                    self.retire(place, key)
            for result in results:
                if not self.has(result):
                    self.put(result)
            if whole_stage and self.folder == "report":
                self.publish_results(report_files(results), earlier_files)
            PUBLISHED.write_json(self.listing, {"results": listed})
            seen = wanted if whole_stage else known | wanted
            PUBLISHED.write_json(self.seen, {"results": seen})
        if whole_stage:
            number = list(FOLDERS.values()).index(self.folder)
            stage = f"Stage {number + 1} of {len(FOLDERS)}, {list(FOLDERS)[number]}"
            print(f"{stage}, is done: {self.data / self.folder}", file=sys.stderr)

    def put(self, result: Path) -> None:
        """Copy a result file by file, since a user's files may lie among them."""
        public, key = self.data / place_of(result), result.name
        store.copy_result(result, checked := store.work_folder(public), key)
        if (public / f"{key}.key").exists():
            self.remove_files(public, own_files(public, result))
        # The key goes first, so that whatever a kill leaves is known to be ours.
        for name in (f"{key}.key", *listed_files(checked, key)):
            target = public / name
            if os.path.lexists(target) and not is_same(checked / name, target):
                set_aside(target)
            target.parent.mkdir(parents=True, exist_ok=True)
            remove(target)
            shutil.move(checked / name, target)
        remove(checked)

    def retire(self, place: str, key: str) -> None:
        """A model that the store lacks, such as an earlier release's, moves there."""
        public, kept = self.data / place, STORE / place / key
        names = own_files(public, kept)
        if self.folder == "models" and (
            not kept.exists() or (not digest(kept, key) and digest(public, key))
        ):
            with building(kept, store.work_folder(kept)) as work:
                store.copy_files(public, work, names)
            log.warning("The model that was in %s is now in %s", public, kept)
        self.remove_files(public, names)

    def remove_files(self, public: Path, names: list[str]) -> None:
        """Remove the files, and the folders that this empties."""
        for file in (public / name for name in names):
            file.unlink()
            for folder in file.relative_to(self.data / self.folder).parents[:-1]:
                with suppress(OSError):
                    (self.data / self.folder / folder).rmdir()

    def publish_results(self, files: dict[str, Path], earlier_files: set[str]) -> None:
        for folder in RESULT_FOLDERS:
            (self.results / folder).mkdir(parents=True, exist_ok=True)  # dvc.yaml names them all
        # Curves are named after datasets, so only the last report can tell ours from a user's.
        curves = {f"curves/{file.name}" for file in self.results.glob("curves/*")} & earlier_files
        for name in {*contents.report_files(set(contents.TABLES)), *curves} - set(files):
            remove(self.results / name)
        for name, result in files.items():
            publish_file(result, name, self.results / name)


def read(listing: Path) -> Listing:
    try:
        return PUBLISHED.read_json(listing).get("results", {})
    except InputError:
        return {}


def listing_of(results: list[Path]) -> Listing:
    return {place_of(result): [result.name, digest(result, result.name)] for result in results}


def is_copy(public: Path, result: Path) -> bool:
    key = f"{result.name}.key"
    is_whole = is_same(result / key, public / key) and bool(digest(public, result.name))
    return is_whole and store.is_fresh(result)


def is_file_current(result: Path, target: Path) -> bool:
    """Snakemake deletes a file that it is asked to make, so a user's own is refused."""
    root, experiment, *parts = target.parts
    if root == "results":
        return store.is_fresh(result) and is_same(result.joinpath(*parts), target)
    public = Path(root, experiment, place_of(result))
    kept = (result.with_name(file.stem) for file in public.glob(KEY_FILES))
    ours = {*listed_files(result, result.name), *(n for k in kept for n in own_files(public, k))}
    if target.exists() and target.relative_to(public).as_posix() not in ours:
        raise InputError(f"{target} is your own file, which no rule makes. Ask for another.")
    return is_copy(public, result)


def set_aside(file: Path) -> None:
    SET_ASIDE.mkdir(parents=True, exist_ok=True)
    moved = shutil.move(file, tempfile.mkdtemp(prefix="", dir=SET_ASIDE))
    log.warning("A result needs the name of your %s, which is now %s", file, moved)


def report_files(results: list[Path]) -> dict[str, Path]:
    """Return the result that each file under `results/<experiment>/` comes from."""
    files = ((name, result) for result in results for name in listed_files(result, result.name))
    return {name: result for name, result in files if name != "section.json"}


def is_same(source: Path, target: Path) -> bool:
    return source.is_file() and target.is_file() and source.read_bytes() == target.read_bytes()


def publish_file(result: Path, name: str, target: Path) -> None:
    store.check_whole(result)
    if not (source := result / name).is_file():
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
    old = {file.parent for file in STORE.rglob(KEY_FILES)} - kept
    size = sum((path / name).stat().st_size for path in old for name in store.files_in(path))
    for result in old:
        remove(result)
    log.warning("Deleted %d old results, which took %.0f MB", len(old), size / 1e6)
