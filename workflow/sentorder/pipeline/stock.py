"""What the store holds, what a user or DVC did at the released paths, and what follows from it.

Snakemake reads the rules for a dry run too. So making a `Stock` only adds to the store, and all
that replaces or deletes waits for `settle`, which a real run calls before its first job.
"""

from pathlib import Path

from sentorder.pipeline import store
from sentorder.pipeline.publishing import FOLDERS, Listing, Publication, read
from sentorder.pipeline.store import STORE, digest, listed_files
from sentorder.support.workspace import remove


class Stock:
    def __init__(self, experiment: str) -> None:
        self.to_restore: dict[Path, Path] = {}  # each result's published copy
        self.to_delete: set[Path] = set()
        self.seen_once_settled: dict[Publication, Listing] = {}
        for folder in FOLDERS.values():
            self.compare(Publication(experiment, folder))

    def is_due(self, result: Path) -> bool:
        return result in self.to_delete or not store.is_fresh(result, self.to_restore)

    def compare(self, publication: Publication) -> None:
        seen, seen_now = read(publication.seen), {}
        seen_later = self.seen_once_settled[publication] = {}
        # To make a corpus again would retrain every model on it, so those are only restored.
        obeys_deletion = publication.folder != "corpora" and (STORE / publication.folder).exists()
        for place, (key, listed) in read(publication.listing).items():
            public, kept = publication.data / place, STORE / place / key
            is_known = seen.get(place) == [key, listed]
            deleted = deleted_copies(public, kept) if is_known and obeys_deletion else []
            if deleted:
                self.to_delete.add(kept)
                if public in deleted:
                    seen_later[place] = [key, None]  # so that `dvc checkout` can bring it back
            elif digest(public, key) != listed:
                seen_now[place] = seen.get(place, [key, None])  # damaged, but still ours to retire
            elif not kept.exists():
                store.copy_result(public, kept, key)
                seen_now[place] = [key, listed]
            elif digest(kept, key) == listed or (is_known and digest(kept, key)):
                seen_now[place] = [key, listed]
            else:
                self.to_restore[kept] = public
                seen_later[place] = [key, listed]
        publication.note_seen(seen_now)

    def settle(self) -> None:
        for kept, public in self.to_restore.items():
            store.copy_result(public, kept, kept.name)
        for kept in self.to_delete:
            remove(kept)
        for publication, seen in self.seen_once_settled.items():
            publication.note_seen(seen)


def deleted_copies(public: Path, kept: Path) -> list[Path]:
    """A name that only one of the key files lists may be damage, and shows no deletion."""
    lists = [listed_files(folder, kept.name) for folder in (public, kept)]
    names = {f"{kept.name}.key", *set(lists[0]).intersection(lists[1])}
    return [copy for copy in (public, kept) if not all((copy / name).exists() for name in names)]
