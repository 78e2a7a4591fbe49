"""The official SIND archive: `sis/{train,val,test}.story-in-sequence.json` in a tar file."""

import json
import tarfile
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path, PurePosixPath
from typing import IO

from sentorder.corpora.documents import Document
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import tidy

MEMBERS = {
    "train.story-in-sequence.json": "train",
    "val.story-in-sequence.json": "dev",
    "test.story-in-sequence.json": "test",
}


class Options(SettingsModel):
    pass


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    for path in files.values():
        with tarfile.open(path) as archive:
            for member in archive:
                split = MEMBERS.get(PurePosixPath(member.name).name)
                if split and (file := archive.extractfile(member)):
                    yield from read_stories(file, split, f"{path}, {member.name}")


def read_stories(file: IO[bytes], split: str, place: str) -> Iterator[Document]:
    stories = defaultdict(list)
    try:
        for (record,) in json.load(file)["annotations"]:
            position = int(record["worker_arranged_photo_order"])
            stories[str(record["story_id"])].append((position, record["original_text"]))
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(
            f"{place} is not SIND's story-in-sequence JSON ({error!r}). "
            "Use SIS-with-labels.tar.gz as it is published."
        ) from error
    for story, records in stories.items():
        yield Document(story, tidy(text for _, text in sorted(records)), split)
