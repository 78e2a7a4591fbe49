"""The head of the set scorer: from documents' tokens to scores of their sentences and pairs.

Every tensor's first axis is the document. Padding belongs to no sentence, and changes no score.
"""

import torch
from torch import nn
from torch.nn.functional import gelu, normalize, pad

from sentorder.scoring.set.design import ECHO_FEATURES, LINK_HEADS, LINK_WIDTH, MASKED, RELATED

WIDTH = 256


class Matches(nn.Module):
    """What one sentence's tokens find in another, which a pooled vector loses.

    "A model" in one and "the model" in the other settle their order. In every method, `members`
    is 1 where a sentence holds a token, and the result has a vector for each pair of sentences.
    """

    def __init__(self, mean_word: torch.Tensor, width: int) -> None:
        super().__init__()
        self.mean_word = nn.Buffer(mean_word.clone())
        self.echo = nn.Linear(width, 2 * ECHO_FEATURES)
        self.relative = nn.Linear(width, ECHO_FEATURES)
        self.link = nn.Sequential(
            nn.LayerNorm(width), nn.Linear(width, 2 * LINK_HEADS * LINK_WIDTH)
        )
        self.mix = nn.Linear(2 * (2 * ECHO_FEATURES + LINK_HEADS), WIDTH)

    def forward(
        self, hidden: torch.Tensor, words: torch.Tensor, tokens: torch.Tensor, members: torch.Tensor
    ) -> torch.Tensor:
        found = [
            self.same_tokens(hidden, tokens, members),
            self.related_tokens(hidden, words, tokens, members),
            self.learned_links(hidden, members),
        ]
        return self.mix(torch.cat([*found, *(each.transpose(1, 2) for each in found)], dim=-1))

    def same_tokens(
        self, hidden: torch.Tensor, tokens: torch.Tensor, members: torch.Tensor
    ) -> torch.Tensor:
        same = (tokens[:, :, None] == tokens[:, None]).float()
        weights, gates = self.echo(hidden).chunk(2, dim=-1)
        counts = same @ members.mT
        held = (members.mT[..., None] * gates.sigmoid()[:, :, None]).flatten(2)
        gates = (same @ held).unflatten(2, (-1, ECHO_FEATURES)) / counts.clamp(min=1)[..., None]
        # A token that many sentences hold says little about any two of them.
        others = (counts.clamp(max=1).sum(2, keepdim=True) - 1).clamp(min=1)
        return sum_in_each((weights / others)[:, :, None] * gates, members).asinh()

    def related_tokens(
        self, hidden: torch.Tensor, words: torch.Tensor, tokens: torch.Tensor, members: torch.Tensor
    ) -> torch.Tensor:
        directions, (low, high) = normalize(words - self.mean_word, dim=-1), RELATED
        closeness = ((directions @ directions.mT - low) / (high - low)).clamp(0, 1)
        closeness = closeness * (tokens[:, :, None] != tokens[:, None])
        closest = best_in_each(closeness, members) * (1 - members.mT)
        shares = closest / closest.sum(2, keepdim=True).clamp(min=1)
        return sum_in_each(shares[..., None] * self.relative(hidden)[:, :, None], members).asinh()

    def learned_links(self, hidden: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
        queries, keys = self.link(hidden).unflatten(2, (2, LINK_HEADS, LINK_WIDTH)).unbind(2)
        scores = (queries / LINK_WIDTH**0.5).transpose(1, 2) @ keys.permute(0, 2, 3, 1)
        best = best_in_each(scores.flatten(1, 2), members).unflatten(1, (LINK_HEADS, -1))
        return (shares_of(members)[:, None] @ best).permute(0, 2, 3, 1)


def shares_of(members: torch.Tensor) -> torch.Tensor:
    return members / members.sum(2, keepdim=True).clamp(min=1)


def slots_of(members: torch.Tensor) -> torch.Tensor:
    """Return each token's sentence. Padding has one more of its own, which callers drop."""
    return torch.cat([members, 1 - members.sum(1, keepdim=True)], dim=1).argmax(1)


def sum_in_each(values: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """Turn the second axis from tokens to sentences, by the sum over each one's run."""
    documents, slots = len(members), members.shape[1] + 1
    rows = slots_of(members) + slots * torch.arange(documents, device=values.device)[:, None]
    flat = values.flatten(2).flatten(0, 1)
    sums = summed(flat, rows.flatten(), documents * slots, values.is_cuda)
    return sums.view(documents, slots, *values.shape[2:])[:, :-1]


def best_in_each(scores: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """Turn the last axis from tokens to sentences, by the maximum over each one's run."""
    best = scores.new_zeros(*scores.shape[:2], members.shape[1] + 1)
    index = slots_of(members)[:, None].expand_as(scores)
    return best.scatter_reduce(2, index, scores, "amax", include_self=False)[..., :-1]


class Head(nn.Module):
    def __init__(self, mean_word: torch.Tensor, width: int) -> None:
        super().__init__()
        self.sentence = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, 3 * WIDTH))
        self.product = nn.Linear(WIDTH, WIDTH)
        self.matches = Matches(mean_word, width)
        self.second = nn.Linear(WIDTH, WIDTH)
        self.rivals = nn.Linear(2 * WIDTH, 2 * WIDTH)
        self.pair = nn.Linear(WIDTH, 2)
        self.single = nn.Linear(3 * WIDTH, 3)

    def forward(
        self,
        hidden: torch.Tensor,
        words: torch.Tensor,
        tokens: torch.Tensor,
        positions: torch.Tensor,
        members: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return precedence logits, and step logits whose first row and column are the two ends."""
        starts = (members * (positions == 0)[:, None]) @ hidden
        features = self.sentence(torch.cat([starts, shares_of(members) @ hidden], dim=2))
        earlier, later, shared = features.chunk(3, dim=-1)
        pairs = earlier[:, :, None] + later[:, None]
        pairs = pairs + self.product(shared[:, :, None] * shared[:, None])
        pairs = self.with_rivals(pairs + self.matches(hidden, words, tokens, members), members)
        precedence, adjacency = self.pair(gelu(pairs)).unbind(-1)
        earliness, first, last = self.single(gelu(features)).unbind(-1)
        precedence = precedence + earliness[..., None]
        onward = torch.cat([last[..., None], adjacency], dim=2)
        steps = torch.cat([pad(first, (1, 0))[:, None], onward], dim=1)
        loops = torch.eye(steps.shape[1], device=steps.device) > 0
        return precedence - precedence.mT, steps.masked_fill(loops, MASKED)

    def with_rivals(self, pairs: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
        """A second layer, in which a pair learns of the other pairs of its two sentences."""
        real = members.amax(2)
        others = 1 - torch.eye(real.shape[1], device=pairs.device)
        active = gelu(pairs) * (real[:, :, None] * real[:, None] * others)[..., None]
        rivals = (real.sum(1) - 1).clamp(min=1)[:, None, None]
        means = torch.cat([active.sum(2), active.sum(1)], dim=-1) / rivals
        rows, columns = self.rivals(means).chunk(2, dim=-1)
        return pairs + self.second(active) + rows[:, :, None] + columns[:, None]


def summed(values: torch.Tensor, rows: torch.Tensor, height: int, on_cuda: bool) -> torch.Tensor:
    """Add values into their rows. Each of these two ways is deterministic only where it is used."""
    zeros = values.new_zeros(height, values.shape[1])
    if on_cuda:
        return zeros.index_put((rows,), values, accumulate=True)
    return zeros.index_add(0, rows, values)
