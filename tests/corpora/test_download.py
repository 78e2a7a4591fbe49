"""The download stage, tested against a local server and a local mirror."""

import hashlib
import os
import socket
import subprocess
import time
from email.utils import formatdate
from unittest.mock import Mock

import pytest

from loopback import serve
from samples import sind_archive, zipped
from sentorder.corpora.download import MAX_RETRIES, download
from sentorder.corpora.settings import File
from sentorder.support.errors import InputError
from sentorder.support.workspace import atomic_folder

CONTENT = b"one . <eos> two .\n" * 100
SHA256 = hashlib.sha256(CONTENT).hexdigest()


@pytest.fixture
def server(monkeypatch):
    """Serve a.txt, and record the download's pauses in `server.pauses` instead of sleeping."""
    with serve({"a.txt": CONTENT}) as running:
        running.pauses = []
        monkeypatch.setattr("sentorder.corpora.download.time", Mock(sleep=running.pauses.append))
        yield running


@pytest.fixture
def fetch(tmp_path):
    """Return a function that downloads one file, and checks that a failure leaves no file."""

    def fetch_one(mirror=None, **fields):
        file = File(**{"name": "corpus/a.txt"} | fields)
        target = tmp_path / "out" / file.stored_name
        target.unlink(missing_ok=True)
        try:
            download(tmp_path / "out", [file], mirror, tmp_path / "seen")
        except InputError:
            assert not any(path.is_file() for path in (tmp_path / "out").rglob("*"))
            raise
        return target.read_bytes()

    return fetch_one


def test_a_truncated_transfer_is_retried(server, fetch):
    server.truncations = 2
    assert fetch(url=f"{server.url}/a.txt", sha256=SHA256) == CONTENT
    assert server.requests["a.txt"] == 3


def test_download_gives_up_if_every_transfer_is_truncated(server, fetch):
    server.truncations = 99
    with pytest.raises(InputError, match=r"truncated.*`mirror`"):
        fetch(url=f"{server.url}/a.txt")
    assert server.requests["a.txt"] == MAX_RETRIES + 1


@pytest.mark.parametrize("header", ["seconds", "date", None])
def test_download_waits_when_the_server_limits_requests(server, fetch, header):
    server.refusals["a.txt"] = 5
    date = formatdate(time.time() + 120, usegmt=True)
    server.retry_after = {"seconds": "120", "date": date, None: None}[header]
    assert fetch(url=f"{server.url}/a.txt", sha256=SHA256) == CONTENT
    expected_pauses = [120] * 5 if header else [30, 60, 120, 240, 480]
    assert server.pauses == pytest.approx(expected_pauses, abs=20)


@pytest.mark.parametrize("seconds", ["1", "3600"])
def test_a_failed_download_resumes_without_refetching_finished_files(server, tmp_path, seconds):
    server.files["b.txt"] = CONTENT
    server.refusals["b.txt"] = 99
    server.retry_after = seconds
    files = [
        File(name=f"c/{name}", url=f"{server.url}/{name}", sha256=SHA256) for name in server.files
    ]

    def run_job():
        with atomic_folder(tmp_path / "out", tmp_path / "work") as folder:
            download(folder, files, None, tmp_path / "seen")

    with pytest.raises(InputError, match=r"limits requests.*running again continues"):
        run_job()
    assert sum(server.pauses) < 60
    server.refusals.clear()
    run_job()
    assert server.requests["a.txt"] == 1
    assert sorted(path.name for path in (tmp_path / "out").rglob("*")) == ["a.txt", "b.txt", "c"]


def test_a_missing_file_is_reported_with_its_http_status(server, fetch):
    with pytest.raises(InputError, match=r"b\.txt.*answered 404"):
        fetch(url=f"{server.url}/b.txt")


def test_an_unreachable_host_is_reported_with_a_hint_to_use_a_mirror(server, fetch):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"unreachable.*`mirror`"):
            fetch(url=f"http://127.0.0.1:{not_listening.getsockname()[1]}/a.txt")


def test_a_file_with_the_wrong_sha256_is_rejected(server, fetch):
    with pytest.raises(InputError, match=f"wrong hash: {SHA256}.*correct the corpus's `sha256`"):
        fetch(url=f"{server.url}/a.txt", sha256="0" * 64)


def test_a_file_can_be_verified_by_its_git_blob_hash(server, fetch):
    output = subprocess.check_output(["git", "hash-object", "--stdin"], input=CONTENT)
    blob = output.decode().strip()
    assert fetch(url=f"{server.url}/a.txt", git_blob=blob) == CONTENT
    with pytest.raises(InputError, match="correct the corpus's `git_blob`"):
        fetch(url=f"{server.url}/a.txt", git_blob="0" * 40)


def test_later_downloads_must_match_the_first_hash_seen(server, fetch):
    assert fetch(url=f"{server.url}/a.txt") == fetch(url=f"{server.url}/a.txt") == CONTENT
    server.files["a.txt"] = b"something else"
    with pytest.raises(InputError, match=f"{SHA256} is expected.*delete"):
        fetch(url=f"{server.url}/a.txt")


@pytest.mark.parametrize(
    ("name", "archive"),
    [("a.zip", zipped({"a": CONTENT})), ("a.tar.gz", sind_archive({"val": [["a", "b"]]}))],
    ids=["zip", "tar"],
)
def test_the_hash_of_a_truncated_archive_is_not_recorded(server, fetch, name, archive):
    server.files[name] = archive[:-9]
    with pytest.raises(InputError, match="truncated or damaged"):
        fetch(name=name, url=f"{server.url}/{name}")
    server.files[name] = archive
    assert fetch(name=name, url=f"{server.url}/{name}") == archive


def test_the_mirror_is_preferred_to_upstream_and_its_files_are_verified(server, fetch, tmp_path):
    mirror = tmp_path / "mirror"
    source = {"url": f"{server.url}/a.txt", "sha256": SHA256}
    with pytest.raises(InputError, match="not a folder"):
        fetch(mirror, **source)
    (mirror / "corpus").mkdir(parents=True)
    assert fetch(mirror, **source) == CONTENT
    (mirror / "corpus/a.txt").write_bytes(CONTENT)
    assert fetch(mirror, **source) == CONTENT
    assert server.requests["a.txt"] == 1
    (mirror / "corpus/a.txt").write_bytes(b"edited")
    with pytest.raises(InputError, match=r"mirror/corpus/a\.txt has the wrong hash"):
        fetch(mirror, **source)


def test_a_stand_in_is_verified_by_its_own_hash(fetch, tmp_path):
    (tmp_path / "sample.txt").write_bytes(CONTENT)
    stand_in = {"name": "sample.txt", "sha256": SHA256}
    assert fetch(tmp_path, sha256="0" * 64, stand_in=stand_in) == CONTENT


def test_a_name_cannot_leave_the_download_folder():
    assert File(name="../../etc/a.txt").stored_name == "etc/a.txt"
    assert File(name="/etc/a.txt").stored_name == "etc/a.txt"


def test_a_wheel_is_downloaded_from_the_users_pip_index(server, fetch, monkeypatch):
    name = "bread-1.0-py3-none-any.whl"
    metadata = {
        "bread-1.0.dist-info/METADATA": "Metadata-Version: 2.1\nName: bread\nVersion: 1.0\n",
        "bread-1.0.dist-info/WHEEL": "Wheel-Version: 1.0\nTag: py3-none-any\n",
    }
    server.files[name] = zipped(metadata)
    server.files["bread/"] = f'<a href="/{name}">{name}</a>'.encode()  # the package's index page
    for variable in [variable for variable in os.environ if variable.startswith("PIP_")]:
        monkeypatch.delenv(variable)
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_DISABLE_PIP_VERSION_CHECK", "1")
    monkeypatch.setenv("PIP_INDEX_URL", server.url)
    assert fetch(name=name, package="bread==1.0") == server.files[name]
    with pytest.raises(InputError, match=r"pip cannot download bread==2\.0"):
        fetch(name=name, package="bread==2.0")


def test_an_earlier_download_is_reused_only_if_its_hash_is_right(tmp_path):
    file = File(name="a.txt", sha256=hashlib.sha256(b"right").hexdigest())
    (tmp_path / "a.txt").write_text("right")
    download(tmp_path / "out", [file], None, tmp_path / "seen", earlier=tmp_path)
    assert (tmp_path / "out/a.txt").read_text() == "right"
    (tmp_path / "a.txt").write_text("wrong")
    with pytest.raises(InputError, match="has no url"):
        download(tmp_path / "again", [file], None, tmp_path / "seen", earlier=tmp_path)
