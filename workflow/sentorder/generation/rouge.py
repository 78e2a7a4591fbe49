"""ROUGE F1 scores from the `rouge_score` library, with stemming."""

from collections.abc import Sequence
from functools import lru_cache
from statistics import fmean

from rouge_score import rouge_scorer, tokenizers

# Our column name for each metric, and its name in `rouge_score`.
ROUGE_TYPES = {"rouge_1": "rouge1", "rouge_2": "rouge2", "rouge_l": "rougeL"}


class CachedTokenizer(tokenizers.Tokenizer):
    """The library's default tokenizer with a cache per word, since stemming is most of the cost."""

    def __init__(self) -> None:
        default_tokenizer = tokenizers.DefaultTokenizer(use_stemmer=True)
        self.tokenize_word = lru_cache(1 << 16)(default_tokenizer.tokenize)

    def tokenize(self, text: str) -> list[str]:
        """Return the stemmed tokens of a text."""
        return [token for word in text.split() for token in self.tokenize_word(word)]


ROUGE_SCORER = rouge_scorer.RougeScorer(list(ROUGE_TYPES.values()), tokenizer=CachedTokenizer())


def rouge(text: str, references: Sequence[str]) -> dict[str, float]:
    """Return the ROUGE-1, ROUGE-2 and ROUGE-L F1 of a text, each averaged over the references."""
    scores = [ROUGE_SCORER.score(reference, text) for reference in references]
    return {
        name: fmean(score[rouge_type].fmeasure for score in scores)
        for name, rouge_type in ROUGE_TYPES.items()
    }
