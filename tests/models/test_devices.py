"""The choice of device and precision, and the use of threads."""

import sys
import warnings
from concurrent.futures import ThreadPoolExecutor

import pytest
import torch

from samples import recipes
from sentorder import Orderer
from sentorder.decoding.compiled import available_cores
from sentorder.models.devices import cpu_threads, resolve_device
from sentorder.models.runtime import Runtime
from sentorder.support.errors import InputError


@pytest.mark.parametrize(
    ("has_cuda", "has_mps", "has_bf16", "expected"),
    [
        (True, True, True, "cuda in bf16"),
        (True, False, False, "cuda in fp32"),
        (False, True, False, "cpu in fp32"),
        (False, False, True, "cpu in bf16"),
        (False, False, False, "cpu in fp32"),
    ],
)
def test_auto_prefers_cuda_and_native_bf16(monkeypatch, has_cuda, has_mps, has_bf16, expected):
    monkeypatch.setattr("sentorder.models.devices.why_matmul_fails", lambda device: None)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: has_cuda)
    monkeypatch.setattr(torch.cuda, "is_bf16_supported", lambda including_emulation: has_bf16)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: has_mps)
    monkeypatch.setattr(torch.cpu, "get_capabilities", lambda: {"avx512_bf16": has_bf16})
    assert str(Runtime.choose()) == expected
    assert not Runtime.choose("fp32").bf16


@pytest.fixture
def old_driver(monkeypatch):
    def is_available():
        warnings.warn("The NVIDIA driver on your system is too old (found 11040).", stacklevel=1)
        return False

    monkeypatch.setattr("torch.backends.cuda.is_built", lambda: True)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: False)
    monkeypatch.setattr("torch.cuda.is_available", is_available)


def test_requesting_an_unusable_gpu_gives_the_reason(
    old_driver, monkeypatch, sentorder, tiny_model
):
    assert Runtime.choose().device.type == "cpu"
    message = sentorder("order", "-m", tiny_model, "--device", "cuda", stdin=b"a\nb", fails=True)
    assert "driver on your system is too old" in message
    assert "--device cpu" in message
    with pytest.raises(InputError, match="MPS needs macOS"):
        Orderer.load(tiny_model, device="mps")
    monkeypatch.setenv("SENTORDER_DEVICE", "gpu")
    with pytest.raises(InputError, match="too old"):
        Runtime.choose()
    assert Runtime.choose(device="cpu").device.type == "cpu"


def test_a_gpu_that_torch_has_no_kernels_for_is_not_chosen(monkeypatch, sentorder, tiny_model):
    real_ones = torch.ones

    def ones(*shape, device=None, **options):
        if device != "cuda":
            return real_ones(*shape, device=device, **options)
        warnings.warn("Tesla P100 with CUDA capability sm_60 is not compatible", stacklevel=1)
        raise RuntimeError("CUDA error: no kernel image is available\nCompile with more flags.")

    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("torch.ones", ones)
    assert resolve_device("auto") == "cpu"
    message = sentorder("order", "-m", tiny_model, "--device", "cuda", stdin=b"a\nb", fails=True)
    assert "no kernel image" in message
    assert "--device cpu" in message


def test_mps_is_used_only_when_requested(monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: False)
    monkeypatch.setattr("torch.backends.mps.is_available", lambda: True)
    assert resolve_device("auto") == "cpu"
    assert resolve_device("mps") == "mps"


def test_cudnn_attention_is_disabled_on_cuda(old_driver, monkeypatch):
    monkeypatch.setattr("torch.cuda.is_available", lambda: True)
    monkeypatch.setattr("sentorder.models.devices.why_matmul_fails", lambda device: None)
    monkeypatch.setattr("torch.cuda.is_bf16_supported", lambda including_emulation: True)
    torch.backends.cuda.enable_cudnn_sdp(True)
    assert str(Runtime.choose()) == "cuda in bf16"
    assert not torch.backends.cuda.cudnn_sdp_enabled()


def test_threads_stay_within_a_containers_cpu_quota(monkeypatch):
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


def test_one_orderer_can_be_shared_by_many_threads(tiny_model):
    orderer = Orderer.load(tiny_model)
    documents = [[*document, "mix " * 300] for document in recipes(160, 2)]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(8) as pool:
            results = list(pool.map(orderer.order, documents))
    finally:
        sys.setswitchinterval(interval)
    assert results == orderer.order_batch(documents)
    assert all(result.truncated for result in results)
