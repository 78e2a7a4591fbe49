"""Every use of the model hub, tested against a fake hub on the loopback address."""

import hashlib
import json
import os
import shutil
import socket
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest
from huggingface_hub import close_session
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars
from transformers import AutoConfig, PreTrainedModel

from full_disk import limit_file_size
from loopback import serve
from samples import as_text, recipes
from sentorder import Orderer
from sentorder.models.hub import SHARD_INDEX_FILES, fetch_model, find_on_disk, pin_source
from sentorder.models.runtime import load_pretrained
from sentorder.support.errors import InputError

COMMIT = "c" * 40


class FakeHub(BaseHTTPRequestHandler):
    """Serves the folders in `server.models`. The models `busy` and `gated` return errors."""

    def do_GET(self):
        parts = self.path.partition("?")[0].removeprefix("/api/models").split("/")
        if len(parts) == 3:  # only /owner/name
            parts += ["info", "main"]
        _, _, name, action, revision, *file = parts
        folder = self.server.models.get(name)
        if name == "busy":
            return self.respond(503)
        if not folder:
            return self.respond(401, error_code="RepoNotFound")
        if revision not in ("main", COMMIT):
            return self.respond(404, error_code="RevisionNotFound")
        if action == "tree":
            files = [
                {"type": "file", "path": f.name, "size": f.stat().st_size, "oid": "0" * 40}
                for f in folder.iterdir()
            ]
            return self.respond(200, json.dumps(files).encode())
        if action != "resolve":
            return self.respond(200, json.dumps({"id": f"owner/{name}", "sha": COMMIT}).encode())
        if name == "gated":  # anyone may list its files, but not download them
            return self.respond(401, error_code="GatedRepo")
        if not folder.joinpath(*file).exists():
            return self.respond(404, error_code="EntryNotFound")
        return self.respond(200, folder.joinpath(*file).read_bytes())

    do_HEAD = do_GET

    def respond(self, status, content=b"", error_code=""):
        self.send_response(status)
        self.send_header("X-Error-Code", error_code)
        self.send_header("X-Repo-Commit", COMMIT)
        self.send_header("ETag", hashlib.sha1(content).hexdigest())
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(content)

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
    with ThreadingHTTPServer(("127.0.0.1", 0), FakeHub) as server:
        server.models = {"encoder": tiny_encoder, "gated": tiny_encoder}
        point_hub_at(server.server_port)
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


LOADERS = {
    "language model": fetch_model,
    "ordering model": Orderer.load,
    "encoder's commit": lambda source: pin_source(source, Path()),
    "encoder": lambda source: load_pretrained(AutoConfig, source),
}


@pytest.mark.parametrize("loader", LOADERS)
@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("owner/mistyped", "no folder or public model has that name"),
        ("owner/gated", "it is gated"),
        ("owner/encoder@v9", "it has no revision 'v9'"),
        ("owner/busy", "the hub returned HTTP 503"),
    ],
)
def test_each_hub_error_has_its_own_message(hub, loader, source, cause):
    with pytest.raises(InputError, match=f"^Cannot get 'owner/[a-z]+' from the model hub: {cause}"):
        LOADERS[loader](source)


@pytest.mark.parametrize("loader", LOADERS)
def test_a_failed_connection_and_offline_mode_have_different_messages(
    point_hub_at, loader, monkeypatch
):
    with socket.socket() as not_listening:
        not_listening.bind(("127.0.0.1", 0))
        point_hub_at(not_listening.getsockname()[1])
        with pytest.raises(InputError, match=r"connection failed .*refused.*hf download owner/a "):
            LOADERS[loader]("owner/a")
        monkeypatch.setattr("huggingface_hub.constants.HF_HUB_OFFLINE", True)
        with pytest.raises(InputError, match="HF_HUB_OFFLINE is set"):
            LOADERS[loader]("owner/a")


def test_an_encoder_is_refused_as_an_ordering_model(hub):
    with pytest.raises(InputError, match=r"it has no sentorder\.json"):
        Orderer.load("owner/encoder")


def test_a_full_disk_is_not_blamed_on_the_network(hub):
    with limit_file_size(20_000), pytest.raises(OSError, match=r"too large: .*cache"):
        fetch_model("owner/encoder")


def test_training_and_ordering_announce_each_download_once(hub, sentorder):
    Path("a.txt").write_text(as_text(recipes(30, 0)))
    sentorder("train", "a.txt", "--encoder", "owner/encoder", "--max-steps", "1", "--out", "model")
    assert sentorder.messages.count("Downloading owner/encoder (0.1 MB)") == 1
    hub.models["mine"] = Path(shutil.move("model", "uploaded"))
    for expected_count in (1, 0):
        sentorder("order", "a.txt", "--model", "owner/mine")
        assert sentorder.messages.count("Downloading owner/mine (") == expected_count


def test_loading_a_model_keeps_download_progress_bars_enabled(tiny_encoder):
    enable_progress_bars()
    load_pretrained(AutoConfig, str(tiny_encoder))
    assert not are_progress_bars_disabled()


LOAD_CACHED_AND_ABSENT = """
import sentorder, transformers
from sentorder.support.errors import InputError
from sentorder.models.runtime import load_pretrained
print(sentorder.Orderer.load("owner/model").order(["second .", "first ."]).order)
for auto_class in (transformers.AutoConfig, transformers.AutoModel, transformers.AutoTokenizer):
    load_pretrained(auto_class, "owner/model")
try:
    load_pretrained(transformers.AutoModel, "owner/absent")
except InputError as error:
    print(error)
"""


def test_a_cached_model_loads_without_any_request(tiny_model, tmp_path):
    repository = tmp_path / "hub/models--owner--model"
    shutil.copytree(tiny_model, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    environment = {
        name: value
        for name, value in os.environ.items()
        if "HF_" not in name and "proxy" not in name.lower()
    }
    with serve({}) as server:
        environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": server.url}
        command = [sys.executable, "-c", LOAD_CACHED_AND_ABSENT]
        output = subprocess.check_output(command, env=environment, text=True)
    assert output.startswith("[1, 0]\nCannot get 'owner/absent'")
    assert server.requests
    assert not any("owner/model" in request for request in server.requests)


def test_a_cached_model_with_a_missing_shard_is_incomplete(tmp_path, monkeypatch):
    def find_in_tmp_path(name, filename, revision):
        return next(tmp_path.glob(filename), None)

    monkeypatch.setattr("sentorder.models.hub.find_cached_file", find_in_tmp_path)
    for name in ("config.json", "tokenizer.json", "one.safetensors"):
        (tmp_path / name).touch()
    index = {"weight_map": {"a": "one.safetensors", "b": "two"}}
    (tmp_path / SHARD_INDEX_FILES[0]).write_text(json.dumps(index))
    assert find_on_disk("owner/model") is None
    (tmp_path / "two").touch()
    assert find_on_disk("owner/model") == tmp_path


@pytest.mark.parametrize("scorer", ["pair", "set"])
def test_no_network_is_loaded_with_kernels_from_the_hub(
    sentorder, monkeypatch, tiny_encoder, tiny_language_model, scorer
):
    """transformers would download them by default on a GPU."""
    use_kernels_values = []

    def set_use_kernels(model, use_kernels, *rest):
        use_kernels_values.append(use_kernels)

    monkeypatch.delenv("USE_HUB_KERNELS", raising=False)
    monkeypatch.setattr(PreTrainedModel, "set_use_kernels", set_use_kernels)
    Path("a.txt").write_text(as_text(recipes(20, 0)))
    options = ["--scorer", scorer, "--encoder", tiny_encoder, "--max-steps", 1]
    sentorder("train", "a.txt", "--out", "model", *options)
    sentorder("order", "a.txt", "-m", "model", "--language-model", tiny_language_model)
    assert use_kernels_values == [False] * 4
