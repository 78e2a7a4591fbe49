"""Where and how precisely a model runs, and how a pretrained one is loaded."""

import logging
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
import transformers
from safetensors import SafetensorError

from sentorder.errors import InputError

Batch = TypeVar("Batch")
Result = TypeVar("Result")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    bf16: bool

    @classmethod
    def choose(cls, precision: str = "auto") -> "Runtime":
        """Take CUDA, else MPS, else the CPU, with bf16 only where it is not emulated."""
        if torch.cuda.is_available():
            device, native = "cuda", torch.cuda.is_bf16_supported(including_emulation=False)
        elif torch.backends.mps.is_available():
            device, native = "mps", False
        else:
            features = torch.cpu.get_capabilities()
            device, native = "cpu", bool(features.get("avx512_bf16") or features.get("amx_bf16"))
        runtime = cls(torch.device(device), native and precision == "auto")
        log.info("Running on %s", runtime)
        return runtime

    def __str__(self) -> str:
        return f"{self.device.type} in {'bf16' if self.bf16 else 'fp32'}"

    def autocast(self) -> AbstractContextManager:
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def map(self, function: Callable[[Batch], Result], batches: Sequence[Batch]) -> list[Result]:
        """Give each core batches of its own, since small operations do not share cores well."""
        cores = torch.get_num_threads()
        if self.device.type != "cpu" or not 1 < cores <= len(batches):
            return list(map(function, batches))
        try:
            with ThreadPoolExecutor(
                cores, initializer=torch.set_num_threads, initargs=(1,)
            ) as pool:
                return list(pool.map(function, batches))
        finally:
            torch.set_num_threads(cores)


def load_pretrained(kind: Any, source: str, **options: Any) -> Any:
    """Call `kind.from_pretrained` on a folder, or on a hub name with an optional `@revision`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, _, revision = source.partition("@") if not source.startswith("/") else (source, "", "")
    try:
        return kind.from_pretrained(name, revision=revision or "main", **options)
    except (OSError, ValueError, SafetensorError) as error:
        cause = str(error).partition("\n")[0]
        raise InputError(
            f"Cannot load the model '{name}' ({cause}). "
            "Name a Hugging Face model, or a folder that holds all of one."
        ) from error


def encoder_config(source: str, dropout: float | None, **options: Any) -> Any:
    """Return the encoder's configuration, with every dropout rate replaced if one is given."""
    config = load_pretrained(transformers.AutoConfig, source, **options)
    for name, value in config.to_dict().items():
        if dropout is not None and "dropout" in name and isinstance(value, int | float):
            setattr(config, name, dropout)
    return config
