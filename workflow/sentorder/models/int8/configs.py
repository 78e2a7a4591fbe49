"""What a pretrained model's config.json means. transformers is the judge of that.

It takes seconds to import, so it is not asked about a file that states each setting, and once only.
"""

import json
from pathlib import Path
from typing import Any

from sentorder.support.storage import unreadable

ENCODER_TYPES = ("bert", "roberta", "xlm-roberta")
SHAPE = {"hidden_size", "num_hidden_layers", "num_attention_heads", "hidden_act"}
ENCODER_SETTINGS = SHAPE | {"layer_norm_eps", "pad_token_id"}
LLAMA_SETTINGS = SHAPE | {"intermediate_size", "num_key_value_heads", "rms_norm_eps", "rope_theta"}
LLAMA_SETTINGS |= {"max_position_embeddings", "bos_token_id"}
OTHER_WORDS_ON_POSITIONS = ("rope_parameters", "rope_scaling", "partial_rotary_factor")


def config_of(folder: Path) -> dict[str, Any]:
    try:
        written = dict(json.loads((folder / "config.json").read_bytes()))
    except (OSError, ValueError, TypeError) as error:
        raise unreadable(folder / "config.json", error) from error
    stated = {name for name, value in written.items() if value is not None}
    kind = written.get("model_type")
    if kind in ENCODER_TYPES and stated >= ENCODER_SETTINGS:
        return written
    if kind == "llama" and stated >= LLAMA_SETTINGS and stated.isdisjoint(OTHER_WORDS_ON_POSITIONS):
        width = written.get("head_dim") or written["hidden_size"] // written["num_attention_heads"]
        positions = {"rope_type": "default", "rope_theta": written["rope_theta"]}
        return written | {"head_dim": width, "rope_parameters": positions}
    from transformers import AutoConfig

    from sentorder.models.runtime import load_pretrained

    return load_pretrained(AutoConfig, str(folder.resolve())).to_dict()
