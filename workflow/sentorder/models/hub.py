"""Find pretrained models on disk, or download them from the Hugging Face Hub.

A `source` is a local folder, or a name on the hub with an optional revision: `owner/name@revision`.
A model that is already cached is used without any network request.
"""

import errno
import json
import logging
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sentorder.support.errors import InputError, exception_chain, first_line
from sentorder.support.storage import explain_write_errors

COMMIT_PATTERN = re.compile("[0-9a-f]{40}")
# `name@commit` or `owner/name@commit`.
PINNED_SOURCE_PATTERN = re.compile(rf"[\w.-]+(/[\w.-]+)?@{COMMIT_PATTERN.pattern}")
DOWNLOAD_GLOBS = ["*.json", "*.safetensors", "*.txt", "*.model"]
FALLBACK_WEIGHT_GLOBS = ["pytorch_model*.bin"]  # for a model that has no safetensors
SHARD_INDEX_FILES = ("model.safetensors.index.json", "pytorch_model.bin.index.json")
WEIGHT_FILES = ("model.safetensors", "pytorch_model.bin", *SHARD_INDEX_FILES)
SENTENCEPIECE_FILES = ("tokenizer.model", "spiece.model", "sentencepiece.bpe.model")
TOKENIZER_FILES = ("tokenizer.json", "vocab.txt", "vocab.json", *SENTENCEPIECE_FILES)
DISK_ERRNOS = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, errno.EROFS, errno.EACCES, errno.ENOTDIR)

log = logging.getLogger(__name__)


def is_pinned(source: str) -> bool:
    """Return whether a source names one commit on the hub, so that its contents cannot change."""
    return bool(PINNED_SOURCE_PATTERN.fullmatch(source))


def pin_source(source: str, local_folder: Path) -> str:
    """Return a local model's folder, or else a hub model's `name@commit`.

    A relative path is looked up in `local_folder` first. To find a hub model's commit, this may
    download its config.json.
    """
    for folder in (local_folder / source, Path(source)):
        if folder.is_dir():
            return str(folder)
    name, _, revision = source.partition("@")
    if not COMMIT_PATTERN.fullmatch(revision):
        # A cached file's folder is named after its commit. The hub is asked only if there is none.
        revision = fetch_file(name, "config.json", revision or None).parent.name
    return f"{name}@{revision}"


def absolute_source(source: str) -> str:
    """Return a local model's absolute path, or any other source unchanged.

    A model card that stores this path can find the model from any working directory.
    """
    if source and Path(source).is_dir():
        return str(Path(source).resolve())
    return source


def find_cached_file(name: str, filename: str, revision: str | None) -> Path | None:
    """Return the path of a hub model's file in the cache, or None if it is not cached."""
    from huggingface_hub import try_to_load_from_cache

    path = try_to_load_from_cache(name, filename, revision=revision or None)
    return Path(path) if isinstance(path, str) else None


def find_on_disk(source: str) -> Path | None:
    """Return the folder of a local or completely cached model, or None. Nothing is downloaded.

    A cached model is complete if it has a config, a tokenizer, and every shard of its weights.
    """
    local_folder = Path(source).expanduser()
    if local_folder.is_dir():
        return local_folder
    name, _, revision = source.partition("@")

    def first_cached(filenames: Sequence[str]) -> Path | None:
        paths = (find_cached_file(name, filename, revision) for filename in filenames)
        return next(filter(None, paths), None)

    try:
        config = first_cached(["config.json"])
        weights = first_cached(WEIGHT_FILES)
        tokenizer = first_cached(TOKENIZER_FILES)
    except ValueError:  # not a valid name for a hub model
        return None
    if not (config and weights and tokenizer):
        return None
    folder = config.parent
    if weights.name in SHARD_INDEX_FILES:
        shards = json.loads(weights.read_bytes())["weight_map"].values()
        if not all((folder / shard).exists() for shard in shards):
            return None
    return folder


def fetch_file(name: str, filename: str, revision: str | None) -> Path:
    """Return the path of one small file of a hub model, downloading it if it is not cached.

    This shows no progress. Large files go through `download_files`.
    """
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils import disable_progress_bars

    source = f"{name}@{revision}" if revision else name
    with explain_hub_errors([source]):
        if path := find_cached_file(name, filename, revision):
            return path
        with disable_progress_bars():
            return Path(hf_hub_download(name, filename, revision=revision))


def fetch_model(source: str) -> Path:
    """Return the folder of a pretrained model, downloading it if it is not on disk."""
    return fetch_models([source])[0]


def fetch_models(sources: list[str], hint: str = "") -> list[Path]:
    """Return the folders of several pretrained models, downloading those that are not on disk.

    `hint` is appended to the message of a failed download, to say how to do without the hub.
    """
    folders = {source: find_on_disk(source) for source in sources}
    for source in sources:
        if not folders[source]:
            missing = [other for other, folder in folders.items() if not folder]
            with explain_hub_errors(missing, hint):
                folders[source] = download_files(source, DOWNLOAD_GLOBS, FALLBACK_WEIGHT_GLOBS)
    return [folder for source in sources if (folder := folders[source])]


def download_files(source: str, globs: list[str], fallback_globs: Sequence[str] = ()) -> Path:
    """Download a hub model's top-level files that match `globs`, and return their folder.

    `fallback_globs` are added if no safetensors file matches. The download's size is logged first.
    """
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    name, _, revision = source.partition("@")
    options: dict[str, Any] = {"revision": revision or None, "ignore_patterns": ["*/*"]}
    with disable_progress_bars():
        files = snapshot_download(name, **options, allow_patterns=globs, dry_run=True)
        if fallback_globs and not any(file.filename.endswith(".safetensors") for file in files):
            globs = [*globs, *fallback_globs]
            files = snapshot_download(name, **options, allow_patterns=globs, dry_run=True)
    missing_bytes = sum(file.file_size for file in files if file.will_download)
    if missing_bytes:
        decimals = 1 if missing_bytes < 1e7 else 0
        megabytes = f"{missing_bytes / 1e6:,.{decimals}f}"
        log.warning("Downloading %s (%s MB) to %s, once.", name, megabytes, constants.HF_HUB_CACHE)
    return Path(snapshot_download(name, **options, allow_patterns=globs))


@contextmanager
def explain_hub_errors(sources: list[str], hint: str = "") -> Iterator[None]:
    """Turn an error of the hub's client into an `InputError` that names the cause and the fix.

    `sources[0]` is being fetched, and the rest are still to come. Disk and memory errors are not
    the hub's fault, and pass through.
    """
    from huggingface_hub import constants

    try:
        with explain_write_errors(Path(constants.HF_HUB_CACHE)):
            yield
    except Exception as error:  # the hub client's errors share no base class
        if isinstance(error, MemoryError) or getattr(error, "errno", None) in DISK_ERRNOS:
            raise
        name = sources[0].partition("@")[0]
        raise InputError(
            f"Cannot get '{name}' from the model hub: {describe_hub_error(error, sources)}{hint}."
        ) from error


def describe_hub_error(error: Exception, sources: list[str]) -> str:
    """Return the cause of a failed download and its fix, for an error message.

    The hub's client wraps the real cause in a generic error, so the whole chain is searched.
    """
    from huggingface_hub import errors

    commands = " && ".join(
        f"hf download {source.replace('@', ' --revision ')} --exclude '*/*'" for source in sources
    )
    offline_fix = f"or run `{commands}` elsewhere and copy the hub's cache"
    for cause in exception_chain(error):
        match cause:
            case errors.GatedRepoError():
                return "it is gated. Accept its terms on its page, and run `hf auth login`"
            case errors.RevisionNotFoundError():
                revision = sources[0].partition("@")[2]
                return f"it has no revision '{revision}'. Correct the revision"
            case errors.RemoteEntryNotFoundError():
                filename = cause.response.url.path.rpartition("/")[2]
                return f"it has no {filename}, so it is the wrong kind of model. Name another"
            case errors.RepositoryNotFoundError() | errors.HFValidationError():
                return (
                    "no folder or public model has that name. Correct it, or run `hf auth login` "
                    "if it is private"
                )
            case errors.OfflineModeIsEnabled():
                return f"HF_HUB_OFFLINE is set. Unset it, {offline_fix}"
            case errors.HfHubHTTPError():
                status = cause.response.status_code
                return f"the hub returned HTTP {status}. Check the name, try later, {offline_fix}"
    root_cause = first_line(exception_chain(error)[-1])
    return f"the connection failed ({root_cause}). Check the network, {offline_fix}"
