"""Where and how precisely a model runs, and how a pretrained one is loaded."""

import logging
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import torch
import transformers

from sentorder.errors import InputError
from sentorder.scoring.card import check_values
from sentorder.scoring.devices import usable_device
from sentorder.scoring.hub import cached

Batch = TypeVar("Batch")
Result = TypeVar("Result")
TOKENIZING = threading.Lock()
# Once one of these is in the cache, the hub has no more to give.
WEIGHTS = ("model.safetensors", "pytorch_model.bin")
NEEDED = {
    "AutoConfig": ("config.json",),
    "AutoTokenizer": ("tokenizer.json", "vocab.txt", "merges.txt", "sentencepiece.bpe.model"),
}

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    bf16: bool

    @classmethod
    def choose(cls, precision: str = "auto", device: str = "auto") -> "Runtime":
        """Take the device asked for, with bf16 only where it is not emulated."""
        device = usable_device(device)
        if device == "cuda":
            native = torch.cuda.is_bf16_supported(including_emulation=False)
            # cuDNN's attention makes a new plan for every shape, and few batches share one.
            torch.backends.cuda.enable_cudnn_sdp(False)
        else:
            features = torch.cpu.get_capabilities() if device == "cpu" else {}
            native = bool(features.get("avx512_bf16") or features.get("amx_bf16"))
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


def tokenized(tokenizer: Any, *texts: list[str], **options: Any) -> Any:
    """A tokenizer keeps each call's options in itself, so threads must take turns."""
    with TOKENIZING:
        return tokenizer(*texts, **options)


def load_pretrained(kind: Any, source: str, **options: Any) -> Any:
    """Call `kind.from_pretrained` on a folder, or on a hub name with an optional `@revision`."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    name, _, revision = source.partition("@") if not source.startswith("/") else (source, "", "")
    try:
        if not Path(name).is_dir():
            files = NEEDED.get(kind.__name__, WEIGHTS)
            options["local_files_only"] = any(cached(name, file, revision) for file in files)
        return kind.from_pretrained(name, revision=revision or "main", **options)
    except Exception as error:  # the hub client's errors share no base class
        cause = str(error).partition("\n")[0] or type(error).__name__
        raise InputError(
            f"Cannot load the model '{name}' ({cause}). "
            "Name a Hugging Face model, or a folder that holds all of one."
        ) from error


def check_weights(model: torch.nn.Module, folder: Path) -> None:
    for name, weights in model.named_parameters():
        check_values(folder, name, weights.ndim, *map(float, weights.detach().aminmax()))


def encoder_config(source: str, dropout: float | None, **options: Any) -> Any:
    """Return the encoder's configuration, with every dropout rate replaced if one is given."""
    config = load_pretrained(transformers.AutoConfig, source, **options)
    for name, value in config.to_dict().items():
        if dropout is not None and "dropout" in name and isinstance(value, int | float):
            setattr(config, name, dropout)
    return config
