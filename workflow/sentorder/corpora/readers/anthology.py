"""The ACL Anthology's XML: a file for each venue and year, with its papers' abstracts."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from sentorder.corpora.documents import Document
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences


class Options(SettingsModel):
    dev: tuple[str, ...] = ()  # the collections of that split, such as 2020.coling
    test: tuple[str, ...] = ()


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    paths = [f for p in files.values() for f in (sorted(p.glob("*.xml")) if p.is_dir() else [p])]
    split_of = dict.fromkeys(options.dev, "dev") | dict.fromkeys(options.test, "test")
    if absent := set(split_of) - {path.stem for path in paths}:
        raise InputError(f"The corpus has no {min(absent)}.xml. Correct its `options`.")
    for path in paths:
        for paper, abstract in abstracts(path):
            yield Document(paper, split_sentences(abstract), split_of.get(path.stem, "train"))


def abstracts(path: Path) -> Iterator[tuple[str, str]]:
    try:
        collection = ElementTree.parse(path)
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not whole XML ({error}). Fetch it again.") from error
    for volume in collection.iter("volume"):
        for paper in volume.iter("paper"):
            if (abstract := paper.find("abstract")) is not None:
                text = " ".join("".join(abstract.itertext()).split())
                yield f"{path.stem}-{volume.get('id')}.{paper.get('id')}", text
