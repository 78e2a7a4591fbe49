"""Every way to the model hub, against one on the loopback address."""

import hashlib
import json
import shutil
import socket
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import close_session
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers import AutoConfig

from full_disk import files_up_to
from samples import as_text, recipes
from sentorder import Orderer
from sentorder.models.hub import fetched, pinned
from sentorder.models.runtime import load_pretrained
from sentorder.support.errors import InputError

COMMIT = "c" * 40


class Hub(BaseHTTPRequestHandler):
    def do_GET(self):
        path = self.path.partition("?")[0].removeprefix("/api/models").split("/")
        _, _, name, action, revision, *file = [*path, "info", "main"] if len(path) == 3 else path
        folder = self.server.models.get(name)
        if name == "busy":
            return self.answer(503)
        if not folder:
            return self.answer(401, code="RepoNotFound")
        if revision not in ("main", COMMIT):
            return self.answer(404, code="RevisionNotFound")
        if action == "tree":
            files = [
                {"type": "file", "path": f.name, "size": f.stat().st_size, "oid": "0" * 40}
                for f in folder.iterdir()
            ]
            return self.answer(200, json.dumps(files).encode())
        if action != "resolve":
            return self.answer(200, json.dumps({"id": f"owner/{name}", "sha": COMMIT}).encode())
        if name == "gated":  # anyone may list its files
            return self.answer(401, code="GatedRepo")
        if not folder.joinpath(*file).exists():
            return self.answer(404, code="EntryNotFound")
        return self.answer(200, folder.joinpath(*file).read_bytes())

    do_HEAD = do_GET

    def answer(self, status, content=b"", code=""):
        self.send_response(status)
        self.send_header("X-Error-Code", code)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content * (self.command == "GET"))

    def log_message(self, *arguments):
        pass


@pytest.fixture
def point_hub_at(monkeypatch, tmp_path):
    def point(port):
        url = f"http://127.0.0.1:{port}"
        template = url + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr("huggingface_hub.constants.ENDPOINT", url)
        monkeypatch.setattr("huggingface_hub.constants.HUGGINGFACE_CO_URL_TEMPLATE", template)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", False)
    monkeypatch.setattr("huggingface_hub.constants.HF_HUB_DISABLE_IMPLICIT_TOKEN", True)
    monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the client's retries
    close_session()
    yield point
    close_session()


@pytest.fixture
def hub(point_hub_at, tiny_encoder):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        server.models = {"encoder": tiny_encoder, "gated": tiny_encoder}
        point_hub_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


WAYS = {
    "language model": fetched,
    "ordering model": Orderer.load,
    "encoder's commit": lambda source: pinned(source, Path()),
    "encoder": lambda source: load_pretrained(AutoConfig, source),
}


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("owner/mistyped", "no folder or public model has that name"),
        ("owner/gated", "it is gated"),
        ("owner/encoder@v9", "it has no revision 'v9'"),
        ("owner/busy", "it answers with HTTP 503"),
    ],
)
def test_each_refusal_has_its_own_message(hub, way, source, cause):
    with pytest.raises(InputError, match=f"^Cannot get 'owner/[a-z]+' from the model hub: {cause}"):
        WAYS[way](source)


@pytest.mark.parametrize("way", WAYS)
def test_a_network_that_is_down_or_switched_off_is_told_apart(point_hub_at, way, monkeypatch):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        point_hub_at(deaf.getsockname()[1])
        with pytest.raises(InputError, match=r"connection failed .*refused.*hf download owner/a "):
            WAYS[way]("owner/a")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match="HF_HUB_OFFLINE is set"):
            WAYS[way]("owner/a")


def test_an_encoder_is_no_ordering_model(hub):
    with pytest.raises(InputError, match=r"it has no sentorder\.json"):
        Orderer.load("owner/encoder")


def test_a_full_disk_is_not_blamed_on_the_network(hub):
    with files_up_to(20_000), pytest.raises(OSError, match=r"too large: .*cache"):
        fetched("owner/encoder")


def test_training_and_ordering_say_once_what_they_download(hub, sentorder):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    sentorder("train", "a.txt", "--encoder", "owner/encoder", "--max-steps", "1", "--out", "model")
    assert sentorder.messages.count("Downloading owner/encoder (0.1 MB)") == 1
    hub.models["mine"] = Path(shutil.move("model", "uploaded"))
    for times in (1, 0):
        sentorder("order", "a.txt", "--model", "owner/mine")
        assert sentorder.messages.count("Downloading owner/mine (") == times


def test_loading_one_model_leaves_the_next_download_its_bar(tiny_encoder):
    enable_progress_bars()
    load_pretrained(AutoConfig, str(tiny_encoder))
    assert not are_progress_bars_disabled()
