"""Documents with one sentence moved on purpose, for fitting and measuring `check`."""

from dataclasses import replace
from itertools import accumulate

from sentorder.corpora.documents import Document, hash_uniform
from sentorder.mending.moves import moved


def words_in(document: Document) -> int:
    return sum(len(sentence.split()) for sentence in document.sentences)


def first_words(documents: list[Document], words: int) -> list[Document]:
    before = accumulate(map(words_in, documents), initial=0)
    return [document for document, count in zip(documents, before, strict=False) if count < words]


def far_moves(document: Document) -> list[tuple[int, int]]:
    free = range(document.first_stays, len(document.sentences) - document.last_stays)
    return [(unit, to) for unit in free for to in free if abs(unit - to) > 1]


def move_one_sentence(document: Document) -> tuple[Document, tuple[int, int]]:
    """Return the document with one sentence moved two places or more, and the move back."""
    far = far_moves(document)
    unit, to = far[int(hash_uniform("spoil", document.id) * len(far))]
    sentences = [document.sentences[i] for i in moved(len(document.sentences), unit, to)]
    return replace(document, sentences=sentences), (to, unit)
