"""The set scorer's network in torch: one encoder pass over a document, and then a head.

The network cannot see the order of its input. Positions restart in every sentence, and attention
knows only whether two tokens are in the same sentence.
"""

from typing import Any

import torch
from torch import nn

from sentorder.scoring.set.base import CROSS_SENTENCE_BIAS_RANGE, MASKED_LOGIT
from sentorder.scoring.set.head import Head
from sentorder.support.errors import InputError

# Each of these accepts position ids and an additive attention mask, and has no other source of
# position information, except for MPNet's relative bias, which is handled below.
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
    """A pretrained encoder with the set scorer's head."""

    def __init__(self, encoder: Any) -> None:
        super().__init__()
        config = encoder.config
        if config.model_type not in ENCODER_TYPES:
            raise InputError(
                f"The set scorer cannot use a {config.model_type} encoder. "
                f"Name one of these types: {', '.join(ENCODER_TYPES)}."
            )
        self.encoder = encoder
        mean_word_embedding = encoder.get_input_embeddings().weight.detach().mean(0)
        self.head = Head(mean_word_embedding, config.hidden_size)
        if config.model_type == "mpnet":
            # Its relative position bias would reveal the order of the sentences. It is turned off
            # here, and `attention_mask` adds it back within each sentence.
            encoder.encoder.relative_attention_bias.register_forward_hook(zero_output)

    def forward(
        self, input_ids: torch.Tensor, position_ids: torch.Tensor, sentence_ids: torch.Tensor
    ) -> list[tuple[torch.Tensor, torch.Tensor]]:
        """Return each document's precedence and step logits, as base.py describes them.

        The inputs have the shape (batch, tokens). `position_ids` restart from 0 in each sentence.
        `sentence_ids` give each token's sentence within its document, and are -1 on padding.
        """
        sentence_counts = (sentence_ids.amax(1) + 1).tolist()
        sentence_range = torch.arange(max(sentence_counts), device=input_ids.device)
        hidden_states = self.encode(input_ids, position_ids, self.attention_mask(sentence_ids))
        # The head is small, and runs in fp32 so that its logits do not tie.
        with torch.autocast(input_ids.device.type, enabled=False):
            word_embeddings = self.encoder.get_input_embeddings()(input_ids).detach()
            sentence_mask = (sentence_range[:, None] == sentence_ids[:, None]).float()
            precedence, steps = self.head(
                hidden_states.float(), word_embeddings, input_ids, position_ids, sentence_mask
            )
        # The roll moves the document's boundary from index 0 to index n.
        return [
            (precedence[row, :n, :n], steps[row, : n + 1, : n + 1].roll((-1, -1), (0, 1)))
            for row, n in enumerate(sentence_counts)
        ]

    def attention_mask(self, sentence_ids: torch.Tensor) -> torch.Tensor:
        """Return the additive attention mask, of shape (batch, heads, tokens, tokens).

        It hides padding, and gives each head its own penalty for attending across sentences.
        """
        config = self.encoder.config
        device_type = sentence_ids.device.type
        is_autocast = torch.is_autocast_enabled(device_type)
        dtype = torch.get_autocast_dtype(device_type) if is_autocast else torch.float32
        head_biases = torch.linspace(*CROSS_SENTENCE_BIAS_RANGE, config.num_attention_heads)
        is_across = (sentence_ids[:, None, :, None] != sentence_ids[:, None, None, :]).to(dtype)
        padding_mask = (MASKED_LOGIT * (sentence_ids < 0)[:, None, None, :]).to(dtype)
        mask = torch.addcmul(padding_mask, is_across, head_biases.to(is_across)[:, None, None])
        if config.model_type == "mpnet":
            position_bias = mpnet_position_bias(self.encoder.encoder, sentence_ids).to(dtype)
            mask = mask + (1 - is_across) * position_bias
        return mask

    def encode(
        self, input_ids: torch.Tensor, position_ids: torch.Tensor, attention_mask: torch.Tensor
    ) -> torch.Tensor:
        """Return the encoder's last hidden states, of shape (batch, tokens, hidden_size)."""
        # The positions of RoBERTa and similar encoders start after the padding index.
        position_offset = getattr(self.encoder.embeddings, "padding_idx", -1) + 1
        inputs = {"input_ids": input_ids, "position_ids": position_ids + position_offset}
        if hasattr(self.encoder.embeddings, "token_type_embeddings"):
            inputs["token_type_ids"] = torch.zeros_like(input_ids)
        return self.encoder(**inputs, attention_mask=attention_mask).last_hidden_state


def zero_output(module: nn.Module, inputs: Any, output: torch.Tensor) -> torch.Tensor:
    """Replace a module's output with zeros. This is a forward hook."""
    return torch.zeros_like(output)


def mpnet_position_bias(mpnet_encoder: Any, sentence_ids: torch.Tensor) -> torch.Tensor:
    """Return MPNet's relative position bias, of shape (heads, tokens, tokens)."""
    positions = torch.arange(sentence_ids.shape[1], device=sentence_ids.device)
    buckets = mpnet_encoder.relative_position_bucket(positions[None] - positions[:, None])
    return mpnet_encoder.relative_attention_bias.weight[buckets].permute(2, 0, 1)
