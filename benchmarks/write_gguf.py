"""Write a Llama's weights in llama.cpp's file format, quantized to 8 bits (Q8_0).

`write_gguf.py MODEL_FOLDER OUT` runs in the peers' environment. The file has no tokenizer, since
llama-bench needs none.
"""

import json
import sys
from pathlib import Path

import gguf
import ml_dtypes  # noqa: F401 (it lets NumPy read bfloat16)
import numpy as np
from safetensors import safe_open


def write_gguf(folder: Path, out: Path) -> None:
    """Convert the model in `folder`, which has the files of transformers."""
    config = json.loads((folder / "config.json").read_bytes())
    writer = gguf.GGUFWriter(out, "llama")
    writer.add_tokenizer_model("none")
    writer.add_vocab_size(config["vocab_size"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    head_dim = config["hidden_size"] // config["num_attention_heads"]
    q8_0 = gguf.GGMLQuantizationType.Q8_0
    with safe_open(folder / "model.safetensors", "np") as file:
        for name in file.keys():  # noqa: SIM118 (it is not a dict)
            weight = file.get_tensor(name).astype(np.float32)
            gguf_name = names.get_name(name, try_suffixes=(".weight",))
            if "q_proj" in name or "k_proj" in name:
                # llama.cpp rotates neighboring features, and transformers the two halves of a head.
                halves = weight.reshape(-1, 2, head_dim // 2, weight.shape[1])
                weight = halves.swapaxes(1, 2).reshape(weight.shape)
            if weight.ndim == 1:
                writer.add_tensor(gguf_name, weight)
            else:
                writer.add_tensor(gguf_name, gguf.quantize(weight, q8_0), raw_dtype=q8_0)
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


if __name__ == "__main__":
    write_gguf(Path(sys.argv[1]), Path(sys.argv[2]))
