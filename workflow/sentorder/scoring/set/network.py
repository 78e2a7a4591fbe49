"""The network of the set scorer: one encoder pass over a document, then a head over its pairs.

Nothing in it can tell the order of the input. Positions restart in every sentence, and attention
knows only whether two tokens share a sentence.
"""

from typing import Any

import torch
from torch import nn

from sentorder.scoring.set.design import ACROSS_SENTENCES, MASKED
from sentorder.scoring.set.head import Head
from sentorder.support.errors import InputError

# Each of these takes position ids and an additive mask, and has no other sense of place.
ENCODER_TYPES = (
    "bert",
    "roberta",
    "xlm-roberta",
    "albert",
    "distilbert",
    "electra",
    "modernbert",
    "mpnet",
)


class SetNetwork(nn.Module):
    def __init__(self, encoder: Any) -> None:
        super().__init__()
        config = encoder.config
        if config.model_type not in ENCODER_TYPES:
            raise InputError(
                f"The set scorer cannot use a {config.model_type} encoder. "
                f"Name one of these types: {', '.join(ENCODER_TYPES)}."
            )
        self.encoder = encoder
        mean_word = encoder.get_input_embeddings().weight.detach().mean(0)
        self.head = Head(mean_word, config.hidden_size)
        if config.model_type == "mpnet":
            # Its own bias by distance would tell it the order of the sentences.
            encoder.encoder.relative_attention_bias.register_forward_hook(silence)

    def forward(
        self, tokens: torch.Tensor, positions: torch.Tensor, sentences: torch.Tensor
    ) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """`sentences` numbers each token's sentence within its document, and is -1 on padding."""
        sizes = (sentences.amax(1) + 1).tolist()
        numbers = torch.arange(max(sizes), device=tokens.device)
        hidden = self.encode(tokens, positions, self.attention_bias(sentences))
        # The head is small, and in full precision its logits do not tie.
        with torch.autocast(tokens.device.type, enabled=False):
            words = self.encoder.get_input_embeddings()(tokens).detach()
            members = (numbers[:, None] == sentences[:, None]).float()
            precedence, steps = self.head(hidden.float(), words, tokens, positions, members)
        return [
            (precedence[row, :n, :n], steps[row, : n + 1, : n + 1].roll((-1, -1), (0, 1)))
            for row, n in enumerate(sizes)
        ]

    def attention_bias(self, sentences: torch.Tensor) -> torch.Tensor:
        device, config = sentences.device.type, self.encoder.config
        is_cast = torch.is_autocast_enabled(device)
        dtype = torch.get_autocast_dtype(device) if is_cast else torch.float32
        across = torch.linspace(*ACROSS_SENTENCES, config.num_attention_heads)
        apart = (sentences[:, None, :, None] != sentences[:, None, None, :]).to(dtype)
        padding = (MASKED * (sentences < 0)[:, None, None, :]).to(dtype)
        bias = torch.addcmul(padding, apart, across.to(apart)[:, None, None])
        if config.model_type == "mpnet":
            bias = bias + (1 - apart) * by_distance(self.encoder.encoder, sentences).to(dtype)
        return bias

    def encode(
        self, tokens: torch.Tensor, positions: torch.Tensor, bias: torch.Tensor
    ) -> torch.Tensor:
        first = getattr(self.encoder.embeddings, "padding_idx", -1) + 1
        inputs = {"input_ids": tokens, "position_ids": positions + first}
        if hasattr(self.encoder.embeddings, "token_type_embeddings"):
            inputs["token_type_ids"] = torch.zeros_like(tokens)
        return self.encoder(**inputs, attention_mask=bias).last_hidden_state


def silence(module: nn.Module, inputs: Any, output: torch.Tensor) -> torch.Tensor:
    return torch.zeros_like(output)


def by_distance(layers: Any, sentences: torch.Tensor) -> torch.Tensor:
    """Return MPNet's bias for each head and pair of tokens."""
    places = torch.arange(sentences.shape[1], device=sentences.device)
    buckets = layers.relative_position_bucket(places[None] - places[:, None])
    return layers.relative_attention_bias.weight[buckets].permute(2, 0, 1)
