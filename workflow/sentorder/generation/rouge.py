"""ROUGE F1 from `rouge_score`, with stemming, as a mean over references."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from rouge_score import rouge_scorer, tokenizers

KINDS = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}


class CachedTokenizer(tokenizers.Tokenizer):
    """The default tokenizer, but each word is stemmed once: that is most of the cost."""

    def __init__(self) -> None:
        self.tokens_of = lru_cache(1 << 16)(tokenizers.DefaultTokenizer(use_stemmer=True).tokenize)

    def tokenize(self, text: str) -> list[str]:
        return [token for word in text.split() for token in self.tokens_of(word)]


SCORER = rouge_scorer.RougeScorer(list(KINDS.values()), tokenizer=CachedTokenizer())


def rouge(text: str, references: Sequence[str]) -> dict[str, float]:
    scores = [SCORER.score(reference, text) for reference in references]
    return {name: fmean(score[kind].fmeasure for score in scores) for name, kind in KINDS.items()}
