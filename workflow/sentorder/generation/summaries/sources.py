"""Read the sentences that a summary may quote from a user's files."""

from collections.abc import Sequence

from sentorder.generation.words import words
from sentorder.inputs.file import UserFile
from sentorder.inputs.language import require_mostly_known
from sentorder.inputs.passages import FileContents
from sentorder.inputs.reading import read
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SUMMARY_SENTENCES, check_document
from sentorder.text.endings import is_finished
from sentorder.text.labels import as_read
from sentorder.text.languages import Languages


def read_sentences(
    files: Sequence[UserFile], known: Languages
) -> tuple[list[list[str]], dict[str, str]]:
    """Return the sentences of each document, and a map from each to its text with its list label.

    Each of several text files is one document. A table, or a single file, may hold many.
    """
    documents = []
    labelled: dict[str, str] = {}
    for contents in map(read, files):
        parts = list(map(as_read, found := quotable(contents)))
        require_mostly_known(contents.passages, contents.file, known)
        for part, sentences in zip(parts, found, strict=True):
            labelled |= dict(zip(part, sentences, strict=True))
        is_one = len(files) > 1 and not contents.file.is_table
        documents += [[sentence for part in parts for sentence in part]] if is_one else parts
    everything = [sentence for document in documents for sentence in document]
    check_document(everything, place := ", ".join(map(str, files[:3])), MAX_SUMMARY_SENTENCES)
    if not any(map(words, everything)):
        raise InputError(f"There are no words of prose in {place or 'the list'}. Give sentences.")
    return documents, labelled


def quotable(contents: FileContents) -> list[list[str]]:
    """Of Markdown, take only whole sentences: no label, and nothing that leads into a block."""
    for passage in contents.passages:
        passage.check_limits(most=MAX_SUMMARY_SENTENCES)
    found = [passage.sentences for passage in contents.passages]
    whole = [list(filter(is_finished, sentences)) for sentences in found]
    return list(filter(None, whole)) if contents.page else found
