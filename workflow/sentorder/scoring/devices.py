"""Which device a model runs on, and why one that was asked for cannot be used."""

import os
import warnings

import torch

from sentorder.errors import InputError

DEVICES = ("auto", "cpu", "cuda", "mps")
CANDIDATES = {"auto": ("cuda", "mps", "cpu"), "gpu": ("cuda", "mps")}


def usable_device(asked: str) -> str:
    """`auto` defers to SENTORDER_DEVICE, which the workflow sets, to `gpu` if it reserved one."""
    asked = os.environ.get("SENTORDER_DEVICE") or asked if asked == "auto" else asked
    if asked not in (*DEVICES, "gpu"):
        raise InputError(f"Unknown device {asked!r}. Use one of: {', '.join(DEVICES)}.")
    obstacles = []
    for device in CANDIDATES.get(asked, (asked,)):
        if not (why := obstacle(device)):
            return device
        obstacles.append(why)
    raise InputError(
        f"No GPU can be used: {obstacles[0]}. To run on the CPU, ask for the device `cpu`: "
        "--device cpu, or --config device=cpu in the workflow."
    )


def obstacle(device: str) -> str | None:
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
