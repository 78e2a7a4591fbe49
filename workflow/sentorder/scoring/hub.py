"""Files of the model hub. What is in its cache is taken from there, with no request."""

from pathlib import Path


def cached(name: str, file: str, revision: str | None) -> Path | None:
    from huggingface_hub import try_to_load_from_cache

    found = try_to_load_from_cache(name, file, revision=revision or None)
    return Path(found) if isinstance(found, str) else None


def hub_file(name: str, file: str, revision: str | None) -> Path:
    from huggingface_hub import hf_hub_download

    return cached(name, file, revision) or Path(hf_hub_download(name, file, revision=revision))
