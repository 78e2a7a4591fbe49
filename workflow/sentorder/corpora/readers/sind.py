"""Read the official archive of SIND, the Sequential Image Narrative Dataset.

It is a tar file that contains `sis/{train,val,test}.story-in-sequence.json`.
"""

import json
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from sentorder.corpora.documents import Document
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import collapse_whitespace

SPLIT_BY_FILE_NAME = {
    "train.story-in-sequence.json": "train",
    "val.story-in-sequence.json": "dev",
    "test.story-in-sequence.json": "test",
}


class Options(SettingsModel):
    """The options of the `sind` format, which has none."""


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each story in the archive as a document of its official split."""
    for path in files.values():
        with tarfile.open(path) as archive:
            for member in archive:
                split = SPLIT_BY_FILE_NAME.get(PurePosixPath(member.name).name)
                if not split:
                    continue
                if file := archive.extractfile(member):
                    yield from read_stories(file, split, f"{path}, {member.name}")


def read_stories(file: IO[bytes], split: str, place: str) -> Iterator[Document]:
    """Yield the stories of one JSON file, each with its sentences in the order of their photos."""
    stories = defaultdict(list)
    try:
        for (annotation,) in json.load(file)["annotations"]:  # each is in a list of its own
            position = int(annotation["worker_arranged_photo_order"])
            stories[str(annotation["story_id"])].append((position, annotation["original_text"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{place} is not SIND's story-in-sequence JSON ({error!r}). "
            "Use SIS-with-labels.tar.gz as it is published."
        ) from error
    for story_id, positions_and_texts in stories.items():
        sentences = collapse_whitespace(text for _, text in sorted(positions_and_texts))
        yield Document(story_id, sentences, split)
