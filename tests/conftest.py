import os
from pathlib import Path

import pytest
from hypothesis import settings

from samples import save_tiny_encoder

settings.register_profile("seeded", derandomize=True, deadline=None, database=None, max_examples=60)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    folder = os.environ.get("SENTORDER_SHARED")
    if not folder:
        pytest.skip("SENTORDER_SHARED does not name the folder of corpora and reference results")
    return Path(folder).resolve()


@pytest.fixture(autouse=True)
def no_mirror(monkeypatch):
    monkeypatch.delenv("SENTORDER_MIRROR", raising=False)


@pytest.fixture(scope="session")
def tiny_encoder(tmp_path_factory):
    return save_tiny_encoder(tmp_path_factory.mktemp("encoder"))
