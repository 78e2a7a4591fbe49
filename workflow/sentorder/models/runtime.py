"""Run models in torch: choose the device and precision, and load and save pretrained models."""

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

from sentorder.models.devices import cpu_threads, parallel_documents, resolve_device
from sentorder.models.hub import fetch_model
from sentorder.support.errors import InputError, explain_out_of_memory, first_line
from sentorder.support.storage import explain_write_errors

Batch = TypeVar("Batch")
Output = TypeVar("Output")
TOKENIZER_LOCK = threading.Lock()

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Runtime:
    """A torch device, and whether to run on it in bf16 mixed precision."""

    device: torch.device
    bf16: bool

    @classmethod
    def choose(cls, precision: str = "auto", device: str = "auto") -> "Runtime":
        """Return the runtime for a device, and limit torch's threads to the available cores.

        The precision `auto` means bf16 where the hardware supports it natively, and otherwise fp32.
        On CUDA, this also turns off cuDNN's attention for the whole process.
        """
        device = resolve_device(device)
        threads = cpu_threads()
        if threads < torch.get_num_threads():
            torch.set_num_threads(threads)
        if device == "cuda":
            has_bf16 = torch.cuda.is_bf16_supported(including_emulation=False)
            # cuDNN's attention builds a new plan for every shape, and few batches share a shape.
            torch.backends.cuda.enable_cudnn_sdp(False)
        else:
            capabilities = torch.cpu.get_capabilities() if device == "cpu" else {}
            has_bf16 = bool(capabilities.get("avx512_bf16") or capabilities.get("amx_bf16"))
        runtime = cls(torch.device(device), has_bf16 and precision == "auto")
        log.info("Running on %s", runtime)
        return runtime

    def __str__(self) -> str:
        return f"{self.device.type} in {'bf16' if self.bf16 else 'fp32'}"

    def autocast(self) -> AbstractContextManager:
        """Return a context that runs in bf16 if this runtime does, and otherwise in fp32."""
        return torch.autocast(self.device.type, torch.bfloat16, enabled=self.bf16)

    def map(self, function: Callable[[Batch], Output], batches: Sequence[Batch]) -> list[Output]:
        """Apply `function` to each batch, on several threads if the device is a CPU.

        The cores are divided among the batches, since small operations parallelize poorly.
        """
        cores = torch.get_num_threads()
        workers = parallel_documents()
        if self.device.type != "cpu" or not 1 < workers <= len(batches):
            return list(map(function, batches))
        try:
            with ThreadPoolExecutor(
                workers, initializer=torch.set_num_threads, initargs=(cores // workers,)
            ) as pool:
                return list(pool.map(function, batches))
        finally:
            torch.set_num_threads(cores)


def tokenize_with_lock(tokenizer: Any, *texts: list[str], **options: Any) -> Any:
    """Call a tokenizer from one thread at a time, since it stores each call's options in itself."""
    with TOKENIZER_LOCK:
        return tokenizer(*texts, **options)


@explain_out_of_memory()
def load_pretrained(auto_class: Any, source: str, **options: Any) -> Any:
    """Call `auto_class.from_pretrained` on a folder, or a hub name with an optional `@revision`.

    The model is downloaded if necessary, and the warnings of transformers are turned off.
    """
    folder = fetch_model(source)
    silence_transformers()
    try:
        return auto_class.from_pretrained(folder, local_files_only=True, **options)
    except Exception as error:  # transformers' errors share no base class
        raise InputError(
            f"Cannot load the model '{source}' ({first_line(error)}). "
            "Name a Hugging Face model, or a folder with all of its files."
        ) from error


def load_network(auto_class: Any, source: str, **options: Any) -> Any:
    """Load a pretrained network as `load_pretrained` does, so that it runs on torch's own kernels.

    Without `use_kernels=False`, transformers on a GPU would download and run unpinned code from the
    hub.
    """
    return load_pretrained(auto_class, source, use_kernels=False, **options)


def load_encoder_config(source: str, dropout: float | None, **options: Any) -> Any:
    """Load an encoder's config, with every dropout rate set to `dropout` unless that is None."""
    config = load_pretrained(transformers.AutoConfig, source, **options)
    if getattr(config, "hidden_act", None) == "gelu_new":
        config.hidden_act = "gelu_pytorch_tanh"  # the same function, in one kernel instead of eight
    if dropout is not None:
        for name, value in config.to_dict().items():
            if "dropout" in name and isinstance(value, int | float):
                setattr(config, name, dropout)
    return config


def load_tokenizer(encoder: str, max_tokens: int, setting_name: str) -> Any:
    """Load an encoder's tokenizer, and check that the encoder accepts `max_tokens` tokens.

    The error tells the user to lower the setting `setting_name`.
    """
    tokenizer = load_pretrained(transformers.AutoTokenizer, encoder)
    limit = tokenizer.model_max_length
    if max_tokens > limit:
        raise InputError(f"{encoder} reads at most {limit} tokens. Lower `{setting_name}`.")
    return tokenizer


def training_options(runtime: Runtime) -> dict[str, Any]:
    """Return the options of `from_pretrained` for a network that will be trained."""
    options: dict[str, Any] = {"dtype": torch.float32}
    if runtime.device.type == "cpu":
        # On a CPU the fused attention kernel has a slow backward pass.
        options["attn_implementation"] = "eager"
    return options


def save_pretrained(model: Any, tokenizer: Any, folder: Path) -> None:
    """Save a model and its tokenizer in the format of transformers."""
    with explain_write_errors(folder / "model.safetensors"):
        model.save_pretrained(folder)
    with explain_write_errors(folder / "tokenizer.json"):
        tokenizer.save_pretrained(folder)


def silence_transformers() -> None:
    """Turn off the warnings and progress bars of transformers, but keep the bars of downloads.

    Its switch for progress bars also turns off those of the hub's client.
    """
    hub_has_bars = not are_progress_bars_disabled()
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    if hub_has_bars:
        enable_progress_bars()
