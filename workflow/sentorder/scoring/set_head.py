"""The head of the set scorer: from one document's tokens to scores of its sentences and pairs."""

import torch
from torch import nn
from torch.nn.functional import gelu, normalize, pad

WIDTH = 256
MASKED = -1e4
ECHO_FEATURES = 16
LINK_HEADS, LINK_WIDTH = 4, 32
# Two words count as related from the first cosine on, and fully so from the second.
RELATED = (0.45, 0.75)


class Matches(nn.Module):
    """What one sentence's tokens find in another, which a pooled vector loses.

    "A model" in one and "the model" in the other settle their order. In every method, `members`
    is 1 where a sentence holds a token, and the result has a vector for each pair of sentences.
    """

    def __init__(self, mean_word: torch.Tensor) -> None:
        super().__init__()
        width = len(mean_word)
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
        return self.mix(torch.cat([*found, *(each.transpose(0, 1) for each in found)], dim=-1))

    def same_tokens(
        self, hidden: torch.Tensor, tokens: torch.Tensor, members: torch.Tensor
    ) -> torch.Tensor:
        kinds, kind = tokens.unique(return_inverse=True)
        weight, gate = self.echo(hidden).chunk(2, dim=-1)
        values = torch.cat([weight, gate.sigmoid(), torch.ones_like(gate[:, :1])], dim=-1)
        rows = members.argmax(0) * len(kinds) + kind
        sums = summed(values, rows, len(members) * len(kinds), values.is_cuda)
        weights, gates, counts = sums.view(len(members), len(kinds), -1).split(ECHO_FEATURES, -1)
        # A token that many sentences hold says little about any two of them.
        others = ((counts > 0).sum(0) - 1).clamp(min=1)
        return torch.einsum("itk,jtk->ijk", weights / others, gates / counts.clamp(min=1)).asinh()

    def related_tokens(
        self, hidden: torch.Tensor, words: torch.Tensor, tokens: torch.Tensor, members: torch.Tensor
    ) -> torch.Tensor:
        directions, (low, high) = normalize(words - self.mean_word), RELATED
        closeness = ((directions @ directions.T - low) / (high - low)).clamp(0, 1)
        closest = best_in_each(closeness * (tokens[:, None] != tokens), members) * (1 - members.T)
        shares = closest / closest.sum(1, keepdim=True).clamp(min=1)
        return torch.einsum(
            "it,tjk->ijk", members, shares[..., None] * self.relative(hidden)[:, None]
        ).asinh()

    def learned_links(self, hidden: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
        queries, keys = self.link(hidden).view(-1, 2, LINK_HEADS, LINK_WIDTH).permute(1, 2, 0, 3)
        best = best_in_each(queries / LINK_WIDTH**0.5 @ keys.mT, members)
        return (members / members.sum(1, keepdim=True) @ best).permute(1, 2, 0)


def best_in_each(scores: torch.Tensor, members: torch.Tensor) -> torch.Tensor:
    """Turn the last axis from tokens to sentences, by the maximum over each one's run."""
    runs = scores.split(members.sum(1).long().tolist(), dim=-1)
    return torch.stack([run.max(dim=-1).values for run in runs], dim=-1)


class Head(nn.Module):
    def __init__(self, mean_word: torch.Tensor) -> None:
        super().__init__()
        width = len(mean_word)
        self.sentence = nn.Sequential(nn.LayerNorm(2 * width), nn.Linear(2 * width, 3 * WIDTH))
        self.product = nn.Linear(WIDTH, WIDTH)
        self.matches = Matches(mean_word)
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
        sentences: torch.Tensor,
    ) -> tuple[torch.Tensor, torch.Tensor]:
        """Return precedence logits, and step logits whose last row and column are the two ends."""
        starts = hidden[positions == 0]
        members = (torch.arange(len(starts), device=hidden.device)[:, None] == sentences).float()
        means = members @ hidden / members.sum(1, keepdim=True)
        features = self.sentence(torch.cat([starts, means], dim=1))
        earlier, later, shared = features.chunk(3, dim=-1)
        pairs = earlier[:, None] + later[None] + self.product(shared[:, None] * shared[None])
        pairs = self.with_rivals(pairs + self.matches(hidden, words, tokens, members))
        precedence, adjacency = self.pair(gelu(pairs)).unbind(-1)
        earliness, first, last = self.single(gelu(features)).unbind(-1)
        precedence = precedence + earliness[:, None]
        steps = torch.cat([torch.cat([adjacency, last[:, None]], 1), pad(first, (0, 1))[None]])
        return precedence - precedence.T, steps.diagonal_scatter(
            steps.new_full((len(steps),), MASKED)
        )

    def with_rivals(self, pairs: torch.Tensor) -> torch.Tensor:
        """A second layer, in which a pair hears of the other pairs of its two sentences."""
        active = gelu(pairs) * (1 - torch.eye(len(pairs), device=pairs.device))[..., None]
        means = torch.cat([active.sum(1), active.sum(0)], dim=-1) / max(len(pairs) - 1, 1)
        rows, columns = self.rivals(means).chunk(2, dim=-1)
        return pairs + self.second(active) + rows[:, None] + columns[None]


def summed(values: torch.Tensor, rows: torch.Tensor, height: int, on_cuda: bool) -> torch.Tensor:
    """Add values into their rows. Each of these two ways is deterministic only where it is used."""
    zeros = values.new_zeros(height, values.shape[1])
    if on_cuda:
        return zeros.index_put((rows,), values, accumulate=True)
    return zeros.index_add(0, rows, values)
