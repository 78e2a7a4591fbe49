"""Choose the device and the number of CPU threads, importing torch only where it is needed."""

import os
import shutil
import sys
import warnings
from pathlib import Path

from sentorder.support.errors import InputError, first_line

DEVICES = ("auto", "cpu", "cuda", "mps")
MAX_PARALLEL_DOCUMENTS = 4  # a long document takes 150 MB, and the ready model must fit in 2 GB


def resolve_device(device: str) -> str:
    """Return `cpu`, `cuda` or `mps`. Raise an error if the requested device cannot be used.

    `auto` defers to SENTORDER_DEVICE, which the workflow sets to `gpu` (meaning `cuda`) if the job
    reserved one. Without that, it is `cuda` if usable and otherwise `cpu`: MPS is untested.
    """
    if device == "auto":
        device = os.environ.get("SENTORDER_DEVICE") or "auto"
    if device not in (*DEVICES, "gpu"):
        raise InputError(f"Unknown device {device!r}. Use one of: {', '.join(DEVICES)}.")
    if device == "auto":
        return "cuda" if may_have_gpu() and not why_unusable("cuda") else "cpu"
    if device == "gpu":
        device = "cuda"
    if reason := why_unusable(device):
        raise InputError(
            f"No GPU can be used: {reason}. To run on the CPU, pass --device cpu, "
            "or --config device=cpu in the workflow."
        )
    return device


def may_have_gpu() -> bool:
    """Return whether a GPU driver seems to be present, or torch is already imported.

    Importing torch only to learn that there is no GPU would double the time of a short run.
    """
    # The device files of NVIDIA, of AMD's ROCm, and of the Windows Subsystem for Linux.
    drivers = (Path("/dev/nvidiactl"), Path("/dev/kfd"), Path("/dev/dxg"))
    return (
        "torch" in sys.modules
        or bool(shutil.which("nvidia-smi"))
        or any(driver.exists() for driver in drivers)
    )


def why_unusable(device: str) -> str | None:
    """Return the reason why a device cannot be used, or None if it can."""
    if device == "cpu":
        return None
    import torch

    if device == "mps" and not torch.backends.mps.is_available():
        return "MPS needs macOS on Apple silicon"
    if device != "cuda":
        return None
    # torch reports an outdated driver only in a warning.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return why_matmul_fails("cuda")
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} is built without CUDA"
    reason = str(caught[0].message) if caught else "CUDA finds no device"
    reason = reason.partition(" (Triggered")[0]  # torch appends its C++ source location
    return " ".join(reason.split()).rstrip(".")


def why_matmul_fails(device: str) -> str | None:
    """Try a small matrix product on a device. Return the error's text, or None if it works.

    torch calls a GPU available even if its memory is full, or this build has no kernels for it.
    """
    import torch

    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()
    except RuntimeError as error:
        first_sentence = first_line(error).partition(". ")[0]
        return f"torch {torch.__version__} fails on it ({first_sentence})"
    return None


def cpu_threads() -> int:
    """Return how many threads to use.

    This is at most the cores that the job reserved, and a container's quota, which torch ignores.
    """
    from joblib import cpu_count

    if torch := sys.modules.get("torch"):
        return min(torch.get_num_threads(), cpu_count())
    threads = cpu_count()
    reserved = os.environ.get("OMP_NUM_THREADS", "")
    if reserved.isdigit():
        threads = min(int(reserved), threads)
    return max(threads, 1)


def parallel_documents() -> int:
    """Return how many documents to process at once on the CPU."""
    return min(cpu_threads(), MAX_PARALLEL_DOCUMENTS)
