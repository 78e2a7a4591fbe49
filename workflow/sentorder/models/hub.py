"""Files of the model hub. What is in its cache is taken from there, with no request."""

import errno
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError, causes, first_line
from sentorder.support.storage import writing

WANTED = ["*.json", "*.safetensors", "*.txt", "*.model"]
WANTED_WITHOUT_SAFETENSORS = ["pytorch_model*.bin"]
INDEXES = ("model.safetensors.index.json", "pytorch_model.bin.index.json")
SENTENCEPIECE = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model")
# A model is in the cache once it has one file of each group.
NEEDED = (
    ("config.json",),
    ("model.safetensors", "pytorch_model.bin", *INDEXES),
    ("tokenizer.json", "vocab.txt", "vocab.json", *SENTENCEPIECE),
)
DISK_FAULTS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.ENOTDIR)

log = logging.getLogger(__name__)


def cached(name: str, file: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file, revision=revision or None)
    return Path(found) if isinstance(found, str) else None


def hub_file(name: str, file: str, revision: str | None) -> Path:
    """For one small file, such as a card. All that is large goes through `download`."""
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    with explaining_hub([f"{name}@{revision}" if revision else name]):
        if found := cached(name, file, revision):
            return found
        with disable_progress_bars():
            return Path(hf_hub_download(name, file, revision=revision))


def pinned(source: str, local_folder: Path) -> str:
    """Return the folder of a local model, or else a hub model's `name@commit`."""
    for folder in (local_folder / source, Path(source)):
        if folder.is_dir():
            return str(folder)
    name, _, revision = source.partition("@")
    if not re.fullmatch("[0-9a-f]{40}", revision):
        # The commit that the hub's cache holds. The hub is asked only if it holds none.
        revision = hub_file(name, "config.json", revision or None).parent.name
    return f"{name}@{revision}"


def absolute(source: str) -> str:
    """Return a local model's full path, by which a card finds it from any folder."""
    return str(Path(source).resolve()) if source and Path(source).is_dir() else source


def at_hand(source: str) -> Path | None:
    if (folder := Path(source).expanduser()).is_dir():
        return folder
    name, _, revision = source.partition("@")
    try:
        found = [[cached(name, file, revision) for file in group] for group in NEEDED]
    except ValueError:  # no hub model has such a name
        return None
    if not found[0][0] or not all(map(any, found)):
        return None
    folder = found[0][0].parent
    index = next((path for path in found[1] if path), folder)
    shards = json.loads(index.read_bytes())["weight_map"].values() if index.name in INDEXES else ()
    return folder if all((folder / shard).exists() for shard in shards) else None


def fetched(source: str) -> Path:
    """Return the folder of a pretrained model: itself, or the copy of `owner/name@revision`."""
    return fetch_all([source])[0]


def fetch_all(sources: list[str], or_else: str = "") -> list[Path]:
    """Download what is missing. `or_else` is a cure that does without the hub."""
    folders = {source: at_hand(source) for source in sources}
    for source in sources:
        if not folders[source]:
            with explaining_hub([source for source in folders if not folders[source]], or_else):
                folders[source] = download(source, WANTED, WANTED_WITHOUT_SAFETENSORS)
    return [folder for source in sources if (folder := folders[source])]


def download(source: str, patterns: list[str], without_safetensors: Sequence[str] = ()) -> Path:
    """Say how large the missing files are, and then fetch them."""
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    name, _, revision = source.partition("@")
    where: dict[str, Any] = {"revision": revision or None, "ignore_patterns": ["*/*"]}
    with disable_progress_bars():
        plan = snapshot_download(name, **where, allow_patterns=patterns, dry_run=True)
        if without_safetensors and not any(f.filename.endswith(".safetensors") for f in plan):
            patterns = [*patterns, *without_safetensors]
            plan = snapshot_download(name, **where, allow_patterns=patterns, dry_run=True)
    if size := sum(file.file_size for file in plan if file.will_download):
        megabytes = f"{size / 1e6:,.{int(size < 1e7)}f}"
        log.warning("Downloading %s (%s MB) to %s, once.", name, megabytes, constants.HF_HUB_CACHE)
    return Path(snapshot_download(name, **where, allow_patterns=patterns))


@contextmanager
def explaining_hub(sources: list[str], or_else: str = "") -> Iterator[None]:
    """The first of `sources` is being fetched, and the rest are still to come."""
    from huggingface_hub import constants

    try:
        with writing(Path(constants.HF_HUB_CACHE)):
            yield
    except Exception as error:  # the hub client's errors share no base class
        if isinstance(error, MemoryError) or getattr(error, "errno", None) in DISK_FAULTS:
            raise
        raise InputError(
            f"Cannot get '{sources[0].partition('@')[0]}' from the model hub: "
            f"{cause_and_cure(error, sources)}{or_else}."
        ) from error


def cause_and_cure(error: Exception, sources: list[str]) -> str:
    """The hub's client wraps the real cause in an error that names none."""
    from huggingface_hub import errors

    commands = " && ".join(
        f"hf download {source.replace('@', ' --revision ')} --exclude '*/*'" for source in sources
    )
    elsewhere = f"or run `{commands}` elsewhere and copy the hub's cache"
    for cause in causes(error):
        match cause:
            case errors.GatedRepoError():
                return "it is gated. Accept its terms on its page, and run `hf auth login`"
            case errors.RevisionNotFoundError():
                return f"it has no revision '{sources[0].partition('@')[2]}'. Correct that"
            case errors.RemoteEntryNotFoundError():
                file = cause.response.url.path.rpartition("/")[2]
                return f"it has no {file}, so it is not of the kind needed. Name another"
            case errors.RepositoryNotFoundError() | errors.HFValidationError():
                return (
                    "no folder or public model has that name. Correct it, or run `hf auth login` "
                    "if it is private"
                )
            case errors.OfflineModeIsEnabled():
                return f"HF_HUB_OFFLINE is set. Unset it, {elsewhere}"
            case errors.HfHubHTTPError():
                status = cause.response.status_code
                return f"it answers with HTTP {status}. Check the name, try later, {elsewhere}"
    return (
        f"the connection failed ({first_line(causes(error)[-1])}). Check the network, {elsewhere}"
    )
