"""Which device a model runs on, and why one that was asked for cannot be used."""

import os
import shutil
import sys
import warnings
from pathlib import Path

from sentorder.errors import InputError

DEVICES = ("auto", "cpu", "cuda", "mps")
CANDIDATES = {"auto": ("cuda", "mps", "cpu"), "gpu": ("cuda", "mps")}


def usable_device(asked: str) -> str:
    """`auto` defers to SENTORDER_DEVICE, which the workflow sets, to `gpu` if it reserved one."""
    asked = os.environ.get("SENTORDER_DEVICE") or asked if asked == "auto" else asked
    if asked not in (*DEVICES, "gpu"):
        raise InputError(f"Unknown device {asked!r}. Use one of: {', '.join(DEVICES)}.")
    if asked == "auto" and not may_have_gpu():
        return "cpu"
    obstacles = []
    for device in CANDIDATES.get(asked, (asked,)):
        if not (why := obstacle(device)):
            return device
        obstacles.append(why)
    raise InputError(
        f"No GPU can be used: {obstacles[0]}. To run on the CPU, ask for the device `cpu`: "
        "--device cpu, or --config device=cpu in the workflow."
    )


def may_have_gpu() -> bool:
    """Importing torch only to hear that there is none would double the time of a short run."""
    drivers = (Path("/dev/nvidiactl"), Path("/dev/kfd"), Path("/dev/dxg"))
    return (
        "torch" in sys.modules
        or sys.platform == "darwin"
        or bool(shutil.which("nvidia-smi"))
        or any(driver.exists() for driver in drivers)
    )


def cpu_threads() -> int:
    """Return what torch would use, so that a job keeps to the cores that it reserved."""
    if torch := sys.modules.get("torch"):
        return torch.get_num_threads()
    asked = os.environ.get("OMP_NUM_THREADS", "")
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (int(asked) if asked.isdigit() else cores) or 1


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
            return None
    if not torch.backends.cuda.is_built():
        return f"torch {torch.__version__} is built without CUDA"
    reason = str(caught[0].message) if caught else "CUDA finds no device"
    return " ".join(reason.partition(" (Triggered")[0].split()).rstrip(".")
