"""A table's caption names what reranked, which need not be what the model's card names."""

from types import SimpleNamespace

from sentorder.models.card import read_card
from sentorder.report.ordering.reranking import reranker_notes
from sentorder.reranking.description import describe_reranker
from sentorder.reranking.settings import DEFAULT_LANGUAGE_MODEL
from sentorder.scoring.loading import model_folder


def caption(language_model):
    description = describe_reranker(model_folder("general"), {"language_model": language_model})
    scorer = SimpleNamespace(model_of=None, reranker=description)
    run = SimpleNamespace(name="a", scorers={"set": scorer})
    return " ".join(reranker_notes(run))


def test_the_judge_is_named_only_beside_its_own_language_model():
    examples = read_card(model_folder("general"))["judge"]["lessons"]
    own, other = caption(DEFAULT_LANGUAGE_MODEL), caption("some/other@1")
    assert "SmolLM2-135M," in own and "fitted on dev." in own
    assert f"Its judge was trained on {examples:,}" in own
    assert "by some/other," in other and "on dev for another language model." in other
    assert "judge" not in other


def test_a_local_language_model_is_named_without_its_path():
    assert "reranked by mine@2, among" in caption("/srv/private/mine@2")
