"""Other people's machines: no network, other devices, many threads."""

import os
import shutil
import subprocess
import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from loopback import serve
from samples import recipes
from sentorder import Orderer
from sentorder.decoding.compiled import available_cores
from sentorder.models import hub
from sentorder.models.devices import cpu_threads, usable_device
from sentorder.models.runtime import Runtime
from sentorder.scoring.pair.scorer import PairScorer
from sentorder.scoring.set.head import summed
from sentorder.support.errors import InputError

OFFLINE = """
import sentorder, transformers
from sentorder.support.errors import InputError
from sentorder.models.runtime import load_pretrained
print(sentorder.Orderer.load("owner/model").order(["second .", "first ."]).order)
for kind in (transformers.AutoConfig, transformers.AutoModel, transformers.AutoTokenizer):
    load_pretrained(kind, "owner/model")
try:
    load_pretrained(transformers.AutoModel, "owner/absent")
except InputError as error:
    print(error)
"""


def test_a_cached_model_asks_the_hub_nothing(tiny_model, tmp_path):
    repository = tmp_path / "hub/models--owner--model"
    shutil.copytree(tiny_model, repository / "snapshots" / ("a" * 40))
    (repository / "refs").mkdir()
    (repository / "refs/main").write_text("a" * 40)
    environment = {
        k: v for k, v in os.environ.items() if "HF_" not in k and "proxy" not in k.lower()
    }
    with serve({}) as server:
        environment |= {"HF_HOME": str(tmp_path), "HF_ENDPOINT": server.url}
        output = subprocess.check_output(
            [sys.executable, "-c", OFFLINE], env=environment, text=True
        )
    assert output.startswith("[1, 0]\nCannot get 'owner/absent'")
    assert server.requests and not any("owner/model" in request for request in server.requests)


def test_a_model_that_lacks_a_shard_is_not_at_hand(tmp_path, monkeypatch):
    monkeypatch.setattr(hub, "cached", lambda _, file, __: next(tmp_path.glob(file), None))
    for name in ("config.json", "tokenizer.json", "one.safetensors"):
        (tmp_path / name).touch()
    (tmp_path / hub.INDEXES[0]).write_text('{"weight_map": {"a": "one.safetensors", "b": "two"}}')
    assert hub.at_hand("owner/model") is None
    (tmp_path / "two").touch()
    assert hub.at_hand("owner/model") == tmp_path


def test_one_orderer_serves_many_threads(tiny_model):
    model = Orderer.load(tiny_model)
    documents = [[*document, "mix " * 300] for document in recipes(160, 2)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            together = list(pool.map(model.order, documents))
    finally:
        sys.setswitchinterval(interval)
    assert together == model.order_batch(documents) and all(r.truncated for r in together)


@pytest.fixture
def old_driver(monkeypatch):
    def is_available():
        warnings.warn("The NVIDIA driver on your system is too old (found 11040).", stacklevel=1)
        return False

    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: True)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    monkeypatch.setattr("torch.cuda.is_available", is_available)


def test_a_gpu_that_was_asked_for_and_cannot_be_used_says_why(
    old_driver, monkeypatch, sentorder, tiny_model
):
    assert Runtime.choose().device.type == "cpu"
    message = sentorder("order", "-m", tiny_model, "--device", "cuda", stdin=b"a\nb", fails=True)
    assert "driver on your system is too old" in message and "--device cpu" in message
    with pytest.raises(InputError, match="MPS needs macOS"):
        Orderer.load(tiny_model, device="mps")
    monkeypatch.setenv("SENTORDER_DEVICE", "gpu")
    with pytest.raises(InputError, match="too old"):
        Runtime.choose()
    assert Runtime.choose(device="cpu").device.type == "cpu"


def test_a_card_that_torch_has_no_kernels_for_is_not_chosen(monkeypatch, sentorder, tiny_model):
    def ones(*shape, device=None, real=torch.ones, **options):
        if device != "cuda":
            return real(*shape, device=device, **options)
        warnings.warn("Tesla P100 with CUDA capability sm_60 is not compatible", stacklevel=1)
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with more flags.")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.ones", ones)
    assert usable_device("auto") == "cpu"
    message = sentorder("order", "-m", tiny_model, "--device", "cuda", stdin=b"a\nb", fails=True)
    assert "no kernel image" in message and "--device cpu" in message


def test_mps_is_used_only_when_named(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    assert (usable_device("auto"), usable_device("mps")) == ("cpu", "mps")


def test_threads_keep_to_a_containers_quota(monkeypatch):
    torch_threads = [64]
    monkeypatch.setattr("joblib.cpu_count", lambda: 3)
    monkeypatch.setattr("torch.get_num_threads", lambda: torch_threads[-1])
    monkeypatch.setattr("torch.set_num_threads", torch_threads.append)
    assert cpu_threads() == available_cores() == 3
    Runtime.choose(device="cpu")
    assert torch_threads == [64, 3]
    monkeypatch.delitem(sys.modules, "torch")
    monkeypatch.setenv("OMP_NUM_THREADS", "64")
    assert cpu_threads() == 3


def test_cuda_does_without_cudnn_attention(old_driver, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("sentorder.models.devices.failure_on", lambda device: None)
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda including_emulation: True)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert str(Runtime.choose()) == "cuda in bf16"
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_the_pair_classifiers_logits_do_not_tie_under_bf16(tiny_encoder):
    torch.manual_seed(0)
    model = AutoModelForSequenceClassification.from_pretrained(tiny_encoder)
    model.classifier.bias.data += 8
    runtime = Runtime(torch.device("cpu"), bf16=True)
    scorer = PairScorer(model, AutoTokenizer.from_pretrained(tiny_encoder), 64, runtime)
    (scores,) = scorer.score(recipes(1, 0, sizes=[12]))
    assert len(np.unique(scores["precedence"])) > 125


def test_cudas_way_of_summing_gives_the_same_sums_and_gradients():
    values, rows = torch.randn(50, 3, requires_grad=True), torch.randint(7, (50,))
    sums = [summed(values, rows, 7, on_cuda) for on_cuda in (False, True)]
    torch.testing.assert_close(*sums)
    torch.testing.assert_close(*(torch.autograd.grad(s.square().sum(), values) for s in sums))
