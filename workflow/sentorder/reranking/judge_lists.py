"""Tokenize a judge's examples, and shorten them so that training on them is affordable."""

from dataclasses import dataclass

from sentorder.reranking import links
from sentorder.reranking.judge_examples import JudgeExample
from sentorder.reranking.language.model import LanguageModel, TokenizedDocument
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.thorough import differing_excerpts

# Wrong orders are left out of a list until its trie has no more tokens than this.
MAX_LIST_TOKENS = 450


@dataclass(frozen=True)
class TokenizedList:
    """An example as the language model reads it. The gold entry is first."""

    entries: list[tuple[TokenizedDocument, list[int]]]  # each is a document and an order of it
    scores: list[float]  # the scorer's
    dataset: str
    kind: str

    @property
    def texts(self) -> list[list[int]]:
        """The token ids of each entry."""
        return [document.tokens_in_order(order) for document, order in self.entries]

    @property
    def token_count(self) -> int:
        """The number of tokens that the language model processes for this list."""
        return len(Trie.from_texts(self.texts).tokens)


def tokenize_example(model: LanguageModel, example: JudgeExample) -> TokenizedList | None:
    """Return an example with as many wrong orders as fit, or None if not even one does."""
    indices = sorted(range(len(example.orders)), key=lambda i: i != example.gold_index)
    for count in range(len(indices), 1, -1):
        tokenized = tokenize_orders(model, example, indices[:count])
        if tokenized.token_count <= min(MAX_LIST_TOKENS, model.max_text_tokens):
            return tokenized
    return None


def tokenize_orders(
    model: LanguageModel, example: JudgeExample, indices: list[int]
) -> TokenizedList:
    """Tokenize the orders of an example that have these indices."""
    orders = [example.orders[i] for i in indices]
    sentences = example.document.sentences
    start = min(orders[0])
    # `check` and `insert` read a passage after the end of the one before.
    context = sentences[start - 1] if example.kind == "moves" and start else ""
    document = model.tokenize_document(sentences, context)
    if example.kind == "links":
        entries = [(links.openings_after(first, document), [unit]) for first, unit in orders]
    else:
        entries = [(document, order) for order in differing_excerpts(*orders)]
    scores = [example.scores[i] for i in indices]
    return TokenizedList(entries, scores, example.dataset, example.kind)
