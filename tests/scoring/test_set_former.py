"""The calls on one document that an earlier release's set network took."""

import pytest
import torch
from transformers import BertConfig, BertModel

from sentorder.scoring.set_head import WIDTH, best_in_each
from sentorder.scoring.set_network import SetNetwork

TOKENS = torch.tensor([5, 6, 7, 5, 8, 9, 6, 7, 4])
POSITIONS = torch.tensor([0, 1, 2, 0, 1, 0, 1, 2, 3])
SENTENCES = torch.tensor([0, 0, 0, 1, 1, 2, 2, 2, 2])
MEMBERS = (torch.arange(3)[:, None] == SENTENCES).float()


@pytest.fixture
def network():
    torch.manual_seed(0)
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_attention_heads": 2}
    return SetNetwork(BertModel(BertConfig(vocab_size=10, num_hidden_layers=1, **sizes))).eval()


def hidden_and_words(network):
    embeddings = network.encoder.embeddings
    embedded = embeddings(input_ids=TOKENS[None], position_ids=POSITIONS[None])
    (hidden,) = network.encode(hidden=embedded, bias=network.attention_bias(SENTENCES[None]))
    return hidden, embeddings.word_embeddings(TOKENS)


def test_the_parts_give_what_the_whole_network_does(network):
    (whole,) = network(TOKENS[None], POSITIONS[None], SENTENCES[None])
    parts = *hidden_and_words(network), TOKENS, POSITIONS
    torch.testing.assert_close(network.head(*parts, SENTENCES), whole)
    torch.testing.assert_close(network.head(*parts, sentences=SENTENCES), whole)


def test_the_layers_of_the_head_take_one_document(network):
    parts = *hidden_and_words(network), TOKENS, MEMBERS
    pairs = network.head.matches(*parts)
    assert pairs.shape == (3, 3, WIDTH)
    batched = network.head.matches(*(part[None] for part in parts))
    expected = network.head.with_rivals(batched, MEMBERS[None])[0]
    torch.testing.assert_close(network.head.with_rivals(pairs), expected)


@pytest.mark.parametrize("axes", [(), (4,), (2, 4)])
def test_best_in_each_takes_any_axes(axes):
    scores = torch.randn(*axes, 9, generator=torch.Generator().manual_seed(0))
    expected = torch.stack([run.amax(-1) for run in scores.split([3, 2, 4], -1)], -1)
    assert torch.equal(best_in_each(scores, MEMBERS), expected)
