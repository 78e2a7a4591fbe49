"""How much text is accepted. Input beyond these limits is refused before a model is loaded."""

from collections.abc import Sequence

from sentorder.support.errors import InputError

MAX_SENTENCES = 200
MAX_CHARACTERS = 10_000
MAX_DOCUMENT_CHARACTERS = 2_100_000  # all that those two allow, with room for separators
MAX_LINE_BYTES = 16_000_000
MAX_SUMMARY_SENTENCES = 2_000
MAX_TITLE_CHARACTERS = 1_000_000
MAX_LENGTH = 12  # of a title in content words, and of a summary in sentences


def check_length(characters: int, place: str) -> None:
    if characters > MAX_DOCUMENT_CHARACTERS:
        raise InputError(
            f"{place}: {characters:,} characters are more than the limit of "
            f"{MAX_DOCUMENT_CHARACTERS:,}. Cut the text into shorter documents."
        )


def check_document(sentences: Sequence[str], place: str, most: int = MAX_SENTENCES) -> None:
    if len(sentences) > most:
        raise InputError(
            f"{place}: {len(sentences):,} sentences are more than the limit of {most:,}. "
            "Cut the text into shorter documents."
        )
    for number, sentence in enumerate(sentences, 1):
        if len(sentence) > MAX_CHARACTERS:
            raise InputError(
                f"{place}: sentence {number} has {len(sentence):,} characters, and the limit is "
                f"{MAX_CHARACTERS:,}. Split it into sentences."
            )


def check_wanted_length(length: int | None) -> None:
    if length is not None and not 1 <= length <= MAX_LENGTH:
        raise InputError(f"The length is {length}. Ask for 1 to {MAX_LENGTH}.")
