"""The network of the set scorer: one encoder pass over a document, then a head over its pairs.

Nothing in it can tell the order of the input. Positions restart in every sentence, and attention
knows only whether two tokens share a sentence.
"""

from typing import Any

import torch
from torch import nn

from sentorder.errors import InputError

ENCODER_TYPES = ("bert", "roberta", "xlm-roberta")
HEAD_WIDTH = 256
MASKED = -1e4
# What the first and the last attention head add between tokens of different sentences.
ACROSS_SENTENCES = (-8, -1)


class Head(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.sentence = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, 3 * HEAD_WIDTH))
        self.product = nn.Linear(HEAD_WIDTH, HEAD_WIDTH)
        self.pair = nn.Linear(HEAD_WIDTH, 2)
        self.single = nn.Linear(3 * HEAD_WIDTH, 3)

    def forward(self, sentences: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        """Return precedence logits, and step logits whose last row and column are the two ends."""
        features = self.sentence(sentences)
        earlier, later, shared = features.chunk(3, dim=-1)
        hidden = earlier[:, None] + later[None] + self.product(shared[:, None] * shared[None])
        precedence, adjacency = self.pair(nn.functional.gelu(hidden)).unbind(-1)
        earliness, first, last = self.single(nn.functional.gelu(features)).unbind(-1)
        precedence = precedence + earliness[:, None]
        steps = torch.cat(
            [torch.cat([adjacency, last[:, None]], 1), nn.functional.pad(first, (0, 1))[None]]
        )
        return precedence - precedence.T, steps.diagonal_scatter(
            steps.new_full((len(steps),), MASKED)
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
        self.head = Head(config.hidden_size)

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
        for layer in self.encoder.encoder.layer:
            hidden = layer(hidden, attention_mask=bias)
        # The head is small, and in full precision its logits do not tie.
        with torch.autocast(device, enabled=False):
            return [
                self.head(pool(*row))
                for row in zip(hidden.float(), positions, sentences, strict=True)
            ]


def pool(hidden: torch.Tensor, positions: torch.Tensor, sentences: torch.Tensor) -> torch.Tensor:
    """Return each sentence's first token beside the mean of its tokens."""
    starts = hidden[(positions == 0) & (sentences >= 0)]
    members = (torch.arange(len(starts), device=hidden.device)[:, None] == sentences).float()
    return torch.cat([starts, members @ hidden / members.sum(1, keepdim=True)], dim=1)
