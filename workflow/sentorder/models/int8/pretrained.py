"""Read a pretrained model's config and tokenizer, if possible without importing transformers."""

import json
from pathlib import Path
from typing import Any

from tokenizers import Tokenizer

from sentorder.models.weights import MODEL_FILE
from sentorder.support.storage import unreadable_file_error

ENCODER_TYPES = ("bert", "roberta", "xlm-roberta")
# The keys of config.json that the graph builders read.
COMMON_SETTINGS = {"hidden_size", "num_hidden_layers", "num_attention_heads", "hidden_act"}
ENCODER_SETTINGS = COMMON_SETTINGS | {"layer_norm_eps", "pad_token_id"}
LLAMA_SETTINGS = COMMON_SETTINGS | {
    "intermediate_size",
    "num_key_value_heads",
    "rms_norm_eps",
    "rope_theta",
    "max_position_embeddings",
    "bos_token_id",
}
# Each of these can override `rope_theta`, or change how the rotary embedding is applied.
OTHER_ROPE_SETTINGS = ("rope_parameters", "rope_scaling", "partial_rotary_factor")
MIN_QUANTIZED_HIDDEN_SIZE = 256  # below this, quantization costs accuracy and saves no time


def read_config(folder: Path) -> dict[str, Any]:
    """Return a model's config.json as transformers would interpret it.

    transformers takes seconds to import, so it is used only if the file leaves a setting out or
    may state one in two ways.
    """
    try:
        config = dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise unreadable_file_error(folder / "config.json", error) from error
    stated = {name for name, value in config.items() if value is not None}
    model_type = config.get("model_type")
    if model_type in ENCODER_TYPES and stated >= ENCODER_SETTINGS:
        return config
    if (
        model_type == "llama"
        and stated >= LLAMA_SETTINGS
        and stated.isdisjoint(OTHER_ROPE_SETTINGS)
    ):
        head_dim = config.get("head_dim") or config["hidden_size"] // config["num_attention_heads"]
        rope_parameters = {"rope_type": "default", "rope_theta": config["rope_theta"]}
        return config | {"head_dim": head_dim, "rope_parameters": rope_parameters}
    from transformers import AutoConfig

    from sentorder.models.runtime import load_pretrained

    return load_pretrained(AutoConfig, str(folder.resolve())).to_dict()


def read_tokenizer(folder: Path) -> Tokenizer:
    """Return a model's tokenizer from the `tokenizers` library, with no padding or truncation."""
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # it raises no narrower class
        raise unreadable_file_error(folder / "tokenizer.json", error) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # "[SEP]" in a user's text is ordinary text
    return tokenizer


def is_quantizable(folder: Path) -> bool:
    """Return whether a model's files and size allow it to run in int8.

    It needs tokenizer.json, unsharded safetensors, and `hidden_size >= MIN_QUANTIZED_HIDDEN_SIZE`.
    """
    has_files = all((folder / name).exists() for name in ("tokenizer.json", MODEL_FILE))
    return has_files and read_config(folder).get("hidden_size", 0) >= MIN_QUANTIZED_HIDDEN_SIZE
