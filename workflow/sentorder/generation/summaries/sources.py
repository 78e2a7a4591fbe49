"""Read the sentences that a summary may quote from a user's files."""

from collections.abc import Sequence

from sentorder.generation.words import words
from sentorder.inputs.file import UserFile
from sentorder.inputs.language import check_main_language
from sentorder.inputs.passages import FileContents
from sentorder.inputs.reading import read_user_file
from sentorder.support.errors import InputError
from sentorder.support.limits import MAX_SUMMARY_SENTENCES, check_document_size
from sentorder.text.endings import has_sentence_ending
from sentorder.text.labels import normalize_units
from sentorder.text.languages import Languages


def read_sentences(
    files: Sequence[UserFile], model_languages: Languages
) -> tuple[list[list[str]], dict[str, str]]:
    """Return the sentences of each document, and a map from each sentence to its original text.

    The sentences are normalized for the model, and the original text keeps any list label. If
    there are several files, each text file is one document. In a table or a single file, each
    passage is a document.
    """
    documents = []
    original_text: dict[str, str] = {}
    for file in files:
        contents = read_user_file(file)
        original_passages = extract_sentences(contents)
        passages = [normalize_units(sentences) for sentences in original_passages]
        check_main_language(contents.passages, contents.file, model_languages)
        for passage, originals in zip(passages, original_passages, strict=True):
            original_text.update(zip(passage, originals, strict=True))
        if len(files) > 1 and not contents.file.is_table:
            documents.append([sentence for passage in passages for sentence in passage])
        else:
            documents += passages
    all_sentences = [sentence for document in documents for sentence in document]
    file_names = ", ".join(map(str, files[:3]))
    check_document_size(all_sentences, file_names, MAX_SUMMARY_SENTENCES)
    if not any(map(words, all_sentences)):
        raise InputError(
            f"There are no words of prose in {file_names or 'the list'}. Give text with sentences."
        )
    return documents, original_text


def extract_sentences(contents: FileContents) -> list[list[str]]:
    """Return the sentences of each passage that a summary may quote.

    From Markdown only finished sentences are taken, which leaves out labels and the lines that
    introduce a list or a code block.
    """
    for passage in contents.passages:
        passage.check_limits(max_sentences=MAX_SUMMARY_SENTENCES)
    passages = [passage.sentences for passage in contents.passages]
    if not contents.page:
        return passages
    finished_passages = [list(filter(has_sentence_ending, sentences)) for sentences in passages]
    return [sentences for sentences in finished_passages if sentences]
