"""The network of the set scorer: one encoder pass over a document, then a head over its pairs.

Nothing in it can tell the order of the input. Positions restart in every sentence, and attention
knows only whether two tokens share a sentence.
"""

from typing import Any

import torch
from torch import nn

from sentorder.errors import InputError
from sentorder.scoring.frozen import BERT_TYPES, FrozenLayers
from sentorder.scoring.set_head import MASKED, Head

ENCODER_TYPES = BERT_TYPES
# What the first and the last attention head add between tokens of different sentences.
ACROSS_SENTENCES = (-8, -1)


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
        self.head = Head(encoder.get_input_embeddings().weight.detach().mean(0))
        self.frozen: FrozenLayers | None = None

    def forward(
        self, tokens: torch.Tensor, positions: torch.Tensor, sentences: torch.Tensor
    ) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """`sentences` numbers each token's sentence within its document, and is -1 on padding."""
        embeddings = self.encoder.embeddings
        hidden = embeddings(
            input_ids=tokens,
            position_ids=positions + getattr(embeddings, "padding_idx", -1) + 1,
            token_type_ids=torch.zeros_like(tokens),
        )
        device = tokens.device.type
        dtype = (
            torch.get_autocast_dtype(device) if torch.is_autocast_enabled(device) else hidden.dtype
        )
        heads = self.encoder.config.num_attention_heads
        across = torch.linspace(*ACROSS_SENTENCES, heads, device=tokens.device).to(dtype)
        apart = (sentences[:, None, :, None] != sentences[:, None, None, :]).to(dtype)
        padding = (MASKED * (sentences < 0)[:, None, None, :]).to(dtype)
        bias = torch.addcmul(padding, apart, across[:, None, None])
        hidden = self.encode(hidden, bias)
        # The head is small, and in full precision its logits do not tie.
        with torch.autocast(device, enabled=False):
            words = embeddings.word_embeddings(tokens).detach()
            rows = zip(hidden.float(), words, tokens, positions, sentences, strict=True)
            lengths = (sentences >= 0).sum(1).tolist()
            return [
                self.head(*(part[:length] for part in row))
                for row, length in zip(rows, lengths, strict=True)
            ]

    def encode(self, hidden: torch.Tensor, bias: torch.Tensor) -> torch.Tensor:
        if torch.is_grad_enabled():
            self.frozen = None  # the weights are about to change
        if self.frozen:
            return self.frozen(hidden, bias)
        for layer in self.encoder.encoder.layer:
            hidden = layer(hidden, attention_mask=bias)
        return hidden
