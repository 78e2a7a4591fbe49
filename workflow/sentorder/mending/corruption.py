"""Choose clean documents, and corrupt them by moving one sentence, to fit and measure `check`."""

from dataclasses import replace

from sentorder.corpora.documents import Document, hash_uniform
from sentorder.decoding.moves import order_after_move


def count_words(document: Document) -> int:
    """Return the number of words in a document, as separated by whitespace."""
    return sum(len(sentence.split()) for sentence in document.sentences)


def limit_by_word_count(documents: list[Document], words: int) -> list[Document]:
    """Return documents from the start of the list until they add up to at least `words` words."""
    selected = []
    total = 0
    for document in documents:
        if total >= words:
            break
        selected.append(document)
        total += count_words(document)
    return selected


def far_moves(document: Document) -> list[tuple[int, int]]:
    """Return every move (from, to) of two places or more that leaves the fixed ends in place.

    The ends are fixed if `first_stays` or `last_stays` is set. The list is empty if the document is
    too short to corrupt.
    """
    movable = range(document.first_stays, len(document.sentences) - document.last_stays)
    return [(unit, to) for unit in movable for to in movable if abs(unit - to) > 1]


def move_one_sentence(document: Document) -> tuple[Document, tuple[int, int]]:
    """Return the document with one sentence moved two places or more, and the move that fixes it.

    The move is chosen by a hash of the document's id, so it is the same in every run.
    """
    moves = far_moves(document)
    unit, to = moves[int(hash_uniform("spoil", document.id) * len(moves))]
    order = order_after_move(len(document.sentences), unit, to)
    sentences = [document.sentences[i] for i in order]
    return replace(document, sentences=sentences), (to, unit)
