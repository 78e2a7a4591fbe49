"""Limits on the size of the input. Larger input is rejected before a model is loaded."""

from collections.abc import Sequence

from sentorder.support.errors import InputError

MAX_SENTENCES = 200  # in a document
MAX_SENTENCE_CHARACTERS = 10_000
MAX_DOCUMENT_CHARACTERS = 2_100_000  # the product of the two limits above, plus room for separators
MAX_LINE_BYTES = 16_000_000
MAX_SUMMARY_SENTENCES = 2_000  # in the texts to summarize
MAX_TITLE_CHARACTERS = 1_000_000  # in the text to write a title for
MAX_OUTPUT_LENGTH = 12  # of a title in content words, and of a summary in sentences


def check_text_length(characters: int, place: str) -> None:
    """Raise `InputError` if a document has too many characters. `place` locates it for the user."""
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{place}: {characters:,} characters are more than the limit of "
            f"{MAX_DOCUMENT_CHARACTERS:,}. Cut the text into shorter documents."
        )


def check_document_size(
    sentences: Sequence[str], place: str, max_sentences: int = MAX_SENTENCES
) -> None:
    """Raise `InputError` if a document has too many sentences, or a sentence that is too long."""
    if len(sentences) > max_sentences:
        raise InputError(
            f"{place}: {len(sentences):,} sentences are more than the limit of {max_sentences:,}. "
            "Cut the text into shorter documents."
        )
    for number, sentence in enumerate(sentences, 1):
        if len(sentence) > MAX_SENTENCE_CHARACTERS:
            raise InputError(
                f"{place}: sentence {number} has {len(sentence):,} characters, and the limit is "
                f"{MAX_SENTENCE_CHARACTERS:,}. Split it into sentences."
            )


def check_output_length(length: int | None) -> None:
    """Raise `InputError` if the requested length of a title or summary is out of range."""
    if length is not None and not 1 <= length <= MAX_OUTPUT_LENGTH:
        raise InputError(f"The length is {length}. Ask for 1 to {MAX_OUTPUT_LENGTH}.")
