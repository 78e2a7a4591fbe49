"""Files of the model hub. What is in its cache is taken from there, with no request."""

import json
import logging
from pathlib import Path
from typing import Any

from sentorder.errors import InputError

WANTED = ["*.json", "*.safetensors", "*.txt", "*.model"]
INDEXES = ("model.safetensors.index.json", "pytorch_model.bin.index.json")
# A model is in the cache once it has one file of each group.
NEEDED = (
    ("config.json",),
    ("model.safetensors", "pytorch_model.bin", *INDEXES),
    ("tokenizer.json", "vocab.txt", "vocab.json", "tokenizer.model"),
)

log = logging.getLogger(__name__)


def cached(name: str, file: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file, revision=revision or None)
    return Path(found) if isinstance(found, str) else None


def hub_file(name: str, file: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    return cached(name, file, revision) or Path(hf_hub_download(name, file, revision=revision))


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
    """Download what is missing, after saying how large it is."""
    try:
        return [at_hand(source) or download(source) for source in sources]
    except Exception as error:  # the hub client's errors share no base class
        missing = [source for source in sources if not at_hand(source)]
        names = " and ".join(f"'{source.partition('@')[0]}'" for source in missing)
        commands = " && ".join(
            f"hf download {source.replace('@', ' --revision ')} --exclude '*/*'"
            for source in missing
        )
        raise InputError(
            f"Cannot get {names} from the model hub ({type(error).__name__}). Check the name and "
            f"the network, or run `{commands}` elsewhere and copy the hub's cache{or_else}."
        ) from error


def download(source: str) -> Path:
    from huggingface_hub import constants, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    name, _, revision = source.partition("@")
    files: dict[str, Any] = {"allow_patterns": WANTED, "ignore_patterns": ["*/*"]}
    files["revision"] = revision or None
    with disable_progress_bars():
        plan = snapshot_download(name, **files, dry_run=True)
        if not any(file.filename.endswith(".safetensors") for file in plan):
            files["allow_patterns"] = [*WANTED, "pytorch_model*.bin"]
            plan = snapshot_download(name, **files, dry_run=True)
    size = sum(file.file_size for file in plan if file.will_download)
    log.warning("Downloading %s (%.0f MB) to %s, once.", name, size / 1e6, constants.HF_HUB_CACHE)
    return Path(snapshot_download(name, **files))
