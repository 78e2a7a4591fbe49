"""The programs and libraries that a run starts send no telemetry."""

import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from project import Project

# The check comes first, so that a failing test never starts onnxruntime's telemetry.
TELEMETRY_CHECKS = """
import os
assert os.getenv("ORT_DISABLE_TELEMETRY") == "1"
import huggingface_hub.constants, onnxruntime
assert huggingface_hub.constants.HF_HUB_DISABLE_TELEMETRY
"""


@pytest.fixture
def listener():
    """A local stand-in for DVC's analytics server."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


def test_a_run_sends_no_telemetry_and_writes_nothing_to_home(tmp_path, tiny_encoder, listener):
    project = Project.tiny(tmp_path / "project", tiny_encoder)
    project.run("git", "init")
    (project.folder / ".dvc/config").write_text("")
    project.append("workflow/scripts/split.py", TELEMETRY_CHECKS)
    home = tmp_path / "home"
    home.mkdir()
    for name in list(project.environment):
        if any(word in name for word in ("TELEMETRY", "ANALYTICS", "DO_NOT_TRACK", "XDG_")):
            del project.environment[name]
    project.environment |= {"HOME": str(home), "DVC_ANALYTICS_ENDPOINT": listener}
    # DVC reports from a detached process, which may write its id late, but opens this log at once.
    project.environment["DVC_DAEMON_LOGFILE"] = str(home / "daemon.log")
    assert "Committed to DVC: data/tiny.dvc" in project.snakemake("prepare")
    assert not [file for file in home.rglob("*") if file.is_file()]
