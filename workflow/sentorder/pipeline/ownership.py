"""Which files in a published folder are the workflow's. All others are a user's, and stay."""

import re
from contextlib import suppress
from pathlib import Path

from sentorder.models.card import CARD, CARD_FILE
from sentorder.pipeline.store import files_in, key_file, listed_files
from sentorder.support.errors import InputError

# The first release's key files name only the job. Its results had these files, and their card's.
UNLISTED_FILES = (
    *("train.parquet", "dev.parquet", "test.parquet", "counts.json"),
    *(CARD_FILE, "titles.json", "summaries.json"),
    *("scores.parquet", "graphs.parquet", "restored.json"),
    *("predictions.parquet", "paths.parquet", "sweeps.json"),
)


def own_files(public: Path, kept: Path) -> list[str]:
    """Return the files in `public` of the result whose place in the store is `kept`, key last."""
    key = kept.name
    names = {*listed_files(public, key), *listed_files(kept, key)}  # either key may be damaged
    if job_without_list(public, key):
        names |= set(UNLISTED_FILES)
        with suppress(InputError):
            names |= set(CARD.read_json(public / CARD_FILE).get("files", ()))
    return [*(name for name in files_in(public) if name in names), f"{key}.key"]


def job_without_list(public: Path, key: str) -> str:
    content = key_file(public, key)
    return "" if "digest" in content or "files" in content else content.get("job", "")


def is_from_first_release(public: Path, key: str, place: str) -> bool:
    """Its jobs were named after their places, which tells a result from a user's copy of it."""
    name = re.sub(r"^(corpora/\w+|\w+)/", "", place).replace("_parts/", "_part").replace("/", "_")
    return job_without_list(public, key).partition("_")[2] == name
