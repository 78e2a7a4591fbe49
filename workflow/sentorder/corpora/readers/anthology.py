"""Read abstracts from the ACL Anthology's XML, which has one file for each venue and year."""

from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from sentorder.corpora.documents import Document
from sentorder.support.errors import InputError
from sentorder.support.schema import SettingsModel
from sentorder.text.sentences import split_sentences


class Options(SettingsModel):
    """The files of the dev and test splits, named without ".xml", such as "2020.coling"."""

    dev: tuple[str, ...] = ()
    test: tuple[str, ...] = ()


def read(files: dict[str, Path], options: Options) -> Iterator[Document]:
    """Yield each abstract as a document. Files that the options do not name are for training."""
    paths = []
    for path in files.values():
        if path.is_dir():
            paths += sorted(path.glob("*.xml"))
        else:
            paths.append(path)
    split_by_stem = dict.fromkeys(options.dev, "dev") | dict.fromkeys(options.test, "test")
    if missing := set(split_by_stem) - {path.stem for path in paths}:
        raise InputError(f"The corpus has no {min(missing)}.xml. Correct its `options`.")
    for path in paths:
        split = split_by_stem.get(path.stem, "train")
        for paper_id, abstract in read_abstracts(path):
            yield Document(paper_id, split_sentences(abstract), split)


def read_abstracts(path: Path) -> Iterator[tuple[str, str]]:
    """Yield the id and the plain-text abstract of each paper in an XML file that has one."""
    try:
        collection = ElementTree.parse(path)
    except ElementTree.ParseError as error:
        raise InputError(f"{path} is not valid XML ({error}). Fetch it again.") from error
    for volume in collection.iter("volume"):
        for paper in volume.iter("paper"):
            abstract = paper.find("abstract")
            if abstract is not None:
                words = "".join(abstract.itertext()).split()
                yield f"{path.stem}-{volume.get('id')}.{paper.get('id')}", " ".join(words)
