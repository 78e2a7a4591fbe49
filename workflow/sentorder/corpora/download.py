"""The download stage: a local mirror first, then upstream, and a check of the hash either way."""

import gzip
import hashlib
import logging
import math
import shutil
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from contextlib import suppress
from http import HTTPStatus
from pathlib import Path

import pooch
import requests
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from sentorder.corpora.settings import File
from sentorder.support.errors import InputError
from sentorder.support.progress import progress

RETRIES = 3  # after a transfer that was cut, or a host that failed
RATE_LIMIT_RETRIES = 8
FIRST_PAUSE_SECONDS = 30  # for a server that limits requests and does not say for how long
LONGEST_PAUSE_SECONDS = 15 * 60
TIMEOUT_SECONDS = 60
MIRROR_CURE = "Check the network, or put the file in a folder and name it as `mirror`"
CONTINUES = "The files that were finished are kept, and running again continues from them"

log = logging.getLogger(__name__)


def download(
    out: Path, files: list[File], mirror: Path | None, first_seen: Path, earlier: Path | None = None
) -> None:
    """Put each file under `out`. `first_seen` keeps the hashes of files that have none set.

    A file in the folder of an `earlier` download is not fetched again if its hash is right.
    """
    if mirror and not mirror.is_dir():
        raise InputError(f"The mirror {mirror} is not a folder. Correct `mirror`, or unset it.")
    # Only this folder outlives a job that fails, and a file gets there only once it is verified.
    finished = out / "resume" / "finished"
    for file in files:
        if not (finished / file.stored_name).exists():
            incoming = out / "resume" / "incoming" / file.stored_name
            incoming.parent.mkdir(parents=True, exist_ok=True)
            incoming.unlink(missing_ok=True)
            try:
                if earlier and is_intact(file, earlier / file.stored_name, first_seen):
                    shutil.copyfile(earlier / file.stored_name, incoming)
                else:
                    obtained, origin = obtain(file, incoming, mirror)
                    verify(obtained, incoming, origin, first_seen)
                move(incoming, finished / file.stored_name)
            finally:
                incoming.unlink(missing_ok=True)
    for name in {file.stored_name for file in files}:
        move(finished / name, out / name)


def is_intact(file: File, path: Path, first_seen: Path) -> bool:
    """Say whether `path` has the known hash of a file, or of its stand-in."""
    for candidate in filter(None, (file, file.stand_in)):
        was_seen = (first_seen / f"{candidate.stored_name}.sha256").exists()
        if path.is_file() and (candidate.sha256 or candidate.git_blob or was_seen):
            with suppress(InputError):
                verify(candidate, path, str(path), first_seen)
                return True
    return False


def move(source: Path, target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    source.replace(target)


def obtain(file: File, target: Path, mirror: Path | None) -> tuple[File, str]:
    """Write `target`, and return which file it is (perhaps a stand-in) and where it came from."""
    for candidate in (file, file.stand_in):
        if mirror and candidate and (copy := mirror / candidate.name).is_file():
            shutil.copyfile(copy, target)
            return candidate, str(copy)
    if file.url:
        fetch_url(file.url, target)
        return file, file.url
    if file.package:
        fetch_wheel(file.package, target)
        return file, file.package
    raise InputError(f"{file.name} has no url and is not in the mirror. Set one of the two.")


def fetch_url(url: str, target: Path) -> None:
    """Download a file, with retries after a failure and pauses where the server asks for them."""
    log.info("Downloading %s", url)
    failures = 0
    refusals = 0
    while True:
        try:
            with progress(target.name, total=1, unit="B") as bar:
                downloader = pooch.HTTPDownloader(progressbar=bar, timeout=TIMEOUT_SECONDS)
                downloader(url, str(target), None)
            return
        except requests.RequestException as error:
            pause = pause_asked(error.response, refusals)
            if pause is None:
                failures += 1
                pause = failures
                if failures > RETRIES:
                    raise InputError(
                        f"Cannot download {url} in {failures} tries: {describe(error)}. "
                        f"{MIRROR_CURE}. {CONTINUES}."
                    ) from error
            else:
                refusals += 1
                if refusals > RATE_LIMIT_RETRIES or pause > LONGEST_PAUSE_SECONDS:
                    raise InputError(
                        f"Cannot download {url}: the server limits requests. Try again in "
                        f"{math.ceil(pause / 60)} minutes. {CONTINUES}."
                    ) from error
                log.warning("The server limits requests, so waiting %.0f s for %s", pause, url)
        time.sleep(pause)


def pause_asked(response: requests.Response | None, refusals: int) -> float | None:
    """Return the seconds to wait for a server that limits requests, and None for other faults."""
    if response is None:
        return None
    with suppress(KeyError, InvalidHeader):
        return max(Retry().parse_retry_after(response.headers["Retry-After"]), 1)
    if response.status_code == HTTPStatus.TOO_MANY_REQUESTS:
        return FIRST_PAUSE_SECONDS * 2**refusals
    return None


def describe(error: requests.RequestException) -> str:
    if error.response is not None:
        return f"the server answered {error.response.status_code}"
    if isinstance(error, requests.exceptions.ChunkedEncodingError):
        return "the transfer was truncated"
    return f"the host is unreachable ({type(error).__name__})"


def fetch_wheel(requirement: str, target: Path) -> None:
    """Download a wheel through pip, so that the user's index and proxy settings apply."""
    log.info("Downloading the wheel of %s", requirement)
    with tempfile.TemporaryDirectory() as folder:
        flags = ["--no-deps", "--only-binary=:all:", "--ignore-requires-python", "--dest", folder]
        command = [sys.executable, "-m", "pip", "download", *flags, "--", requirement]
        pip = subprocess.run(command, capture_output=True, text=True)
        if pip.returncode:
            cause = pip.stderr.strip().rpartition("\n")[2]
            raise InputError(f"pip cannot download {requirement}: {cause}. {MIRROR_CURE}.")
        shutil.copyfile(next(Path(folder).glob("*.whl")), target)


def verify(file: File, path: Path, origin: str, first_seen: Path) -> None:
    check_archive(path, origin)
    record = first_seen / f"{file.stored_name}.sha256"
    found = pooch.file_hash(str(path))
    if file.sha256:
        expected, cure = file.sha256, "correct the corpus's `sha256`"
    elif file.git_blob:
        content = path.read_bytes()
        found = hashlib.sha1(b"blob %d\0" % len(content) + content).hexdigest()
        expected, cure = file.git_blob, "correct the corpus's `git_blob`"
    elif record.exists():
        expected, cure = record.read_text().strip(), f"delete {record}"
    else:
        record.parent.mkdir(parents=True, exist_ok=True)
        record.write_text(f"{found}\n")
        log.info("%s has no hash set. Recorded sha256 %s in %s", file.name, found, record)
        return
    if found != expected:
        raise InputError(
            f"{origin} has the wrong hash: {found}, where {expected} is expected. "
            f"Fetch an intact copy or, if the file is meant to have changed, {cure}."
        )


def check_archive(path: Path, origin: str) -> None:
    """Read an archive to its end, so that the hash of a broken one is never recorded."""
    try:
        if path.suffix in {".zip", ".whl"}:
            with zipfile.ZipFile(path) as archive:
                if damaged := archive.testzip():
                    raise zipfile.BadZipFile(f"{damaged} is corrupt")
        elif path.suffix in {".gz", ".tgz"}:
            with gzip.open(path) as stream:
                while stream.read(1 << 20):
                    pass
    except (zipfile.BadZipFile, gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(
            f"{origin}: the archive is truncated or damaged ({error}). Fetch it again."
        ) from error
