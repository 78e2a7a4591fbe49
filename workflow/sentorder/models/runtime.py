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
from huggingface_hub.utils import are_progress_bars_disabled, enable_progress_bars

from sentorder.models.devices import cpu_threads, documents_at_once, usable_device
from sentorder.models.hub import fetched
from sentorder.support.errors import InputError, explaining_memory, first_line
from sentorder.support.storage import writing

Batch = TypeVar("Batch")
Result = TypeVar("Result")
TOKENIZING = threading.Lock()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    device: torch.device
    bf16: bool

    @classmethod
    def choose(cls, precision: str = "auto", device: str = "auto") -> "Runtime":
        """Take the device asked for, with bf16 only where it is not emulated."""
        device = usable_device(device)
        if (threads := cpu_threads()) < torch.get_num_threads():
            torch.set_num_threads(threads)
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
        """Give each worker batches of its own, since small operations do not share cores well."""
        cores, workers = torch.get_num_threads(), documents_at_once()
        if self.device.type != "cpu" or not 1 < workers <= len(batches):
            return list(map(function, batches))
        try:
            with ThreadPoolExecutor(
                workers, initializer=torch.set_num_threads, initargs=(cores // workers,)
            ) as pool:
                return list(pool.map(function, batches))
        finally:
            torch.set_num_threads(cores)


def tokenized(tokenizer: Any, *texts: list[str], **options: Any) -> Any:
    """A tokenizer keeps each call's options in itself, so threads must take turns."""
    with TOKENIZING:
        return tokenizer(*texts, **options)


@explaining_memory()
def load_pretrained(kind: Any, source: str, **options: Any) -> Any:
    """Call `kind.from_pretrained` on a folder, or on a hub name with an optional `@revision`."""
    folder = fetched(source)
    silence_transformers()
    try:
        return kind.from_pretrained(folder, local_files_only=True, **options)
    except Exception as error:  # transformers' errors share no base class
        raise InputError(
            f"Cannot load the model '{source}' ({first_line(error)}). "
            "Name a Hugging Face model, or a folder that holds all of one."
        ) from error


def load_network(kind: Any, source: str, **options: Any) -> Any:
    """Load a pretrained network that runs on torch's own kernels.

    On a GPU, transformers would otherwise download and run unpinned code from the hub.
    """
    return load_pretrained(kind, source, use_kernels=False, **options)


def silence_transformers() -> None:
    """Its switch for progress bars is the hub's too, and downloads must keep theirs."""
    hub_has_bars = not are_progress_bars_disabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if hub_has_bars:
        enable_progress_bars()


def save_pretrained(model: Any, tokenizer: Any, folder: Path) -> None:
    with writing(folder / "model.safetensors"):
        model.save_pretrained(folder)
    with writing(folder / "tokenizer.json"):
        tokenizer.save_pretrained(folder)


def encoder_config(source: str, dropout: float | None, **options: Any) -> Any:
    """Return the encoder's configuration, with every dropout rate replaced if one is given."""
    config = load_pretrained(transformers.AutoConfig, source, **options)
    for name, value in config.to_dict().items():
        if dropout is not None and "dropout" in name and isinstance(value, int | float):
            setattr(config, name, dropout)
    return config


def training_options(runtime: Runtime) -> dict[str, Any]:
    """On a CPU the fused attention kernel has a slow backward pass."""
    is_cpu = runtime.device.type == "cpu"
    return {"dtype": torch.float32} | ({"attn_implementation": "eager"} if is_cpu else {})


def tokenizer_for(encoder: str, tokens: int, setting: str) -> Any:
    tokenizer = load_pretrained(transformers.AutoTokenizer, encoder)
    if tokens > (most := tokenizer.model_max_length):
        raise InputError(f"{encoder} reads at most {most} tokens. Lower `{setting}`.")
    return tokenizer
