"""The mix stage, which draws one training set from several datasets."""

import random
from collections import Counter

import pytest

from sentorder.corpora.documents import COUNTS_FORMAT, Document, read_documents, write_documents
from sentorder.corpora.mixture import excerpt_for_repeat, mix_datasets
from sentorder.corpora.settings import Mixture
from sentorder.corpora.sources import Source, write_sources

MIXTURE = Mixture(documents={"a": 40, "b": 9}, dev_documents=2, lower_case_share=0.5)


def random_document(seed):
    rng = random.Random(seed)
    return [" ".join(f"W{rng.randrange(999)}" for _ in range(12)) + "." for _ in range(5)]


def write_dataset(folder, train, dev):
    folder.mkdir()
    for split, texts in {"train": train, "dev": dev, "test": []}.items():
        documents = [Document(str(index), sentences) for index, sentences in enumerate(texts)]
        write_documents(folder / f"{split}.parquet", documents)


@pytest.fixture
def train(tmp_path):
    """Mix the datasets a and b into `tmp_path`, and return the training documents by id.

    The first document of a resembles a dev document of b, and its second is part of a held-out
    article. Dataset b has only one training document.
    """
    reworded = [sentence.lower().replace(".", " .") for sentence in random_document("dev")[:3]]
    reworded += random_document("new")[:2]
    write_dataset(
        tmp_path / "a",
        train=[reworded, random_document("title"), *map(random_document, range(50))],
        dev=map(random_document, ["x", "aa", "aaa"]),
    )
    write_dataset(
        tmp_path / "b", train=[random_document("b")], dev=map(random_document, ["dev", "bb", "bbb"])
    )
    (tmp_path / "titles").mkdir()
    article = " ".join(random_document("title") + random_document("more") * 9)
    write_sources(tmp_path / "titles/test.parquet", [Source("t", "t", [article], ["Title"])])
    sources = {"a": tmp_path / "a", "b": tmp_path / "b"}
    mix_datasets(tmp_path, sources, [tmp_path / "titles"], MIXTURE)
    documents = read_documents(tmp_path / "train.parquet")
    return {document.id: list(document.sentences) for document in documents}


def test_a_mix_has_the_requested_number_of_documents_from_each_dataset(train):
    assert Counter(document_id[0] for document_id in train) == MIXTURE.documents


def test_near_duplicates_of_held_out_texts_are_skipped_and_counted(train, tmp_path):
    assert not {"a/0", "a/1"} & train.keys()
    counts = COUNTS_FORMAT.read_json(tmp_path / "counts.json")
    assert counts["mix"]["a"]["near_duplicates"] == 2


def test_the_requested_share_of_documents_is_lowercased(train):
    assert 15 < sum(units[0].islower() for units in train.values()) < 35


def test_a_dataset_that_is_too_small_is_filled_up_with_excerpts(train):
    excerpts = {" ".join(units).upper() for name, units in train.items() if name.startswith("b")}
    assert len(excerpts) > 2
    assert all(excerpt in " ".join(random_document("b")) for excerpt in excerpts)


@pytest.mark.usefixtures("train")
def test_dev_documents_alternate_between_the_datasets(tmp_path):
    dev = read_documents(tmp_path / "dev.parquet")
    assert [document.id[0] for document in dev] == list("abab")


def test_a_mix_drawn_from_the_end_has_other_documents(train, tmp_path):
    mixture = Mixture(documents={"a": 9})
    mix_datasets(tmp_path, {"a": tmp_path / "a"}, [], mixture, from_the_end=True)
    from_the_end = {document.id for document in read_documents(tmp_path / "train.parquet")}
    assert not from_the_end & train.keys()


@pytest.mark.parametrize(("size", "lengths"), [(2, [2]), (5, [3, 4, 5]), (30, range(3, 11))])
def test_repeats_are_short_consecutive_excerpts_that_cover_the_document(size, lengths):
    document = Document("d", list(range(size)))
    assert excerpt_for_repeat(document, 0) == document
    excerpts = [excerpt_for_repeat(document, repeat).sentences for repeat in range(1, 400)]
    assert set(map(len, excerpts)) == set(lengths)
    assert all(excerpt == list(range(excerpt[0], excerpt[-1] + 1)) for excerpt in excerpts)
    assert {unit for excerpt in excerpts for unit in excerpt} == set(range(size))
