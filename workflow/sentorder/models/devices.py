"""Which device a model runs on, and why one that was asked for cannot be used."""

import os
import shutil
import sys
import warnings
from pathlib import Path

from sentorder.support.errors import InputError, first_line

DEVICES = ("auto", "cpu", "cuda", "mps")
MOST_DOCUMENTS_AT_ONCE = 4  # a long one holds 150 MB, and the ready model is to fit in 2 GB


def usable_device(asked: str) -> str:
    """`auto` defers to SENTORDER_DEVICE, which the workflow sets, to `gpu` if it reserved one.

    MPS has never been tried, so it must be asked for by name.
    """
    asked = os.environ.get("SENTORDER_DEVICE") or asked if asked == "auto" else asked
    if asked not in (*DEVICES, "gpu"):
        raise InputError(f"Unknown device {asked!r}. Use one of: {', '.join(DEVICES)}.")
    if asked == "auto":
        return "cuda" if may_have_gpu() and not obstacle("cuda") else "cpu"
    if why := obstacle(device := "cuda" if asked == "gpu" else asked):
        raise InputError(
            f"No GPU can be used: {why}. To run on the CPU, ask for the device `cpu`: "
            "--device cpu, or --config device=cpu in the workflow."
        )
    return device


def may_have_gpu() -> bool:
    """Importing torch only to hear that there is none would double the time of a short run."""
    drivers = (Path("/dev/nvidiactl"), Path("/dev/kfd"), Path("/dev/dxg"))
    return (
        "torch" in sys.modules
        or bool(shutil.which("nvidia-smi"))
        or any(driver.exists() for driver in drivers)
    )


def cpu_threads() -> int:
    """Keep to the cores that a job reserved, and to a container's quota, which torch ignores."""
    from joblib import cpu_count

    if torch := sys.modules.get("torch"):
        return min(torch.get_num_threads(), cpu_count())
    asked = os.environ.get("OMP_NUM_THREADS", "")
    return (min(int(asked), cpu_count()) if asked.isdigit() else cpu_count()) or 1


def documents_at_once() -> int:
    return min(cpu_threads(), MOST_DOCUMENTS_AT_ONCE)


def obstacle(device: str) -> str | None:
    if device == "cpu":
        return None
    import torch

    if device == "mps" and not torch.backends.mps.is_available():
        return "MPS needs macOS on Apple silicon"
    if device != "cuda":
        return None
    # torch tells of a driver that is too old only in a warning.
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        if torch.cuda.is_available():
            return failure_on("cuda")
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} is built without CUDA"
    reason = str(caught[0].message) if caught else "CUDA finds no device"
    return " ".join(reason.partition(" (Triggered")[0].split()).rstrip(".")


def failure_on(device: str) -> str | None:
    """A card counts as available even if it is full, or this build has no kernels for it."""
    import torch

    try:
        ones = torch.ones(2, 2, device=device)
        (ones @ ones).sum().item()
    except RuntimeError as error:
        return f"torch {torch.__version__} fails on it ({first_line(error).partition('. ')[0]})"
    return None
