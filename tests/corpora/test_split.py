"""Splitting an ordering corpus, capping its test split, and storing its documents."""

import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from samples import eos_lines, recipes, sind_archive, zipped
from sentorder.corpora.cap import cap_test
from sentorder.corpora.documents import SPLITS, canonical_order, read_documents
from sentorder.corpora.formats import READERS
from sentorder.corpora.readers import nsf
from sentorder.corpora.settings import SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.support.errors import InputError


@pytest.fixture
def split(tmp_path):
    """Return a function that splits a corpus, and returns each split's documents and counts."""

    def run(files, name="out", test_only=False, other_tests=(), **sampling):
        paths = {role: tmp_path / f"{name}.{role}" for role in files}
        for role, documents in files.items():
            paths[role].write_text(eos_lines(documents))
        out = tmp_path / name
        out.mkdir(exist_ok=True)
        split_corpus(
            out,
            name,
            READERS["eos"],
            paths,
            None,
            SplitSettings(**sampling),
            test_only,
            other_tests,
        )
        splits = {}
        for split_name in SPLITS:
            documents = read_documents(out / f"{split_name}.parquet")
            splits[split_name] = [document.sentences for document in documents]
        return splits, json.loads((out / "counts.json").read_text())["splits"]

    return run


def test_dropped_documents_are_counted_by_reason(split):
    train = [*recipes(10, 0), ["alone"], ["", ""], ["a"] * 41]
    files = {"train": train, "dev": recipes(2, 1), "test": recipes(2, 2)}
    splits, counts = split(files, max_documents={"train": 6})
    assert len(splits["train"]) == 6
    expected = {"read": 13, "empty": 1, "one_sentence": 1, "too_long": 1, "over_cap": 4}
    assert expected.items() <= counts["train"].items()


def test_documents_under_min_sentences_are_dropped_and_counted(split):
    files = {
        name: [*recipes(2, seed, [3]), *recipes(1, seed, [4])] for seed, name in enumerate(SPLITS)
    }
    splits, counts = split(files, min_sentences=4)
    assert list(map(len, splits["test"])) == [4]
    assert counts["test"]["too_short"] == 2
    with pytest.raises(InputError, match=r"3 too_short.* of 5 to 40 sentences"):
        split(files, min_sentences=5)
    with pytest.raises(ValueError, match="above `max_sentences`, 40"):
        SplitSettings(min_sentences=41)


def test_a_missing_test_split_is_filled_the_same_way_for_a_test_only_dataset(split):
    files = {"train": recipes(30, 0)}
    only_tested, _ = split(files, test_only=True)
    trained, _ = split(files, test_only=False)
    assert len(only_tested["test"]) == 3
    assert only_tested == trained


def test_leaked_documents_are_dropped_whatever_their_case_and_punctuation(split, tmp_path):
    clean, in_dev, in_test, in_other_test = recipes(4, 0)
    split({"test": [in_other_test]}, "other", test_only=True)
    respelled = [sentence.upper().replace(" .", "!") for sentence in in_test]
    files = {
        "train": [clean, in_dev, respelled, in_other_test],
        "dev": [in_dev, in_test],
        "test": [in_test],
    }
    splits, counts = split(files, other_tests=[tmp_path / "other/test.parquet"])
    assert splits == {"train": [clean], "dev": [in_dev], "test": [in_test]}
    assert [counts[name]["leaked"] for name in SPLITS] == [3, 1, 0]


def test_a_cap_on_test_changes_no_training_data_and_can_be_applied_after_the_split(split, tmp_path):
    files = {"train": recipes(12, 0), "dev": recipes(2, 1), "test": recipes(6, 0)}
    uncapped, _ = split(files, "uncapped")
    capped, counts = split(files, "capped", max_documents={"test": 2})
    assert capped == uncapped | {"test": uncapped["test"][:2]}
    cap_test(tmp_path, tmp_path / "uncapped", 2)
    assert json.loads((tmp_path / "counts.json").read_text())["splits"] == counts
    capped_afterwards = read_documents(tmp_path / "test.parquet")
    assert capped_afterwards == read_documents(tmp_path / "capped/test.parquet")


@pytest.mark.parametrize("long_count", [1, 8, 99])
def test_cap_test_appends_long_documents_until_there_are_enough(split, tmp_path, long_count):
    uncapped, _ = split({"test": recipes(40, 0, sizes=(3, 4, 12))}, "uncapped", test_only=True)
    cap_test(tmp_path, tmp_path / "uncapped", 10, (long_count, 10))
    kept = [document.sentences for document in read_documents(tmp_path / "test.parquet")]
    long = [document for document in uncapped["test"] if len(document) > 10]
    assert kept[:10] == uncapped["test"][:10]
    assert kept[10:] == [document for document in long[:long_count] if document not in kept[:10]]
    counts = json.loads((tmp_path / "counts.json").read_text())["splits"]["test"]
    assert (counts["documents"], counts["over_cap"]) == (len(kept), 40 - len(kept))


@pytest.mark.parametrize("expected", [{"train": 4, "test": 4}, {"all": 12}])
def test_an_archive_with_an_unexpected_number_of_documents_is_rejected(tmp_path, expected):
    def split_archive(test_count, tolerance=0.0):
        stories = {"train": recipes(4, 0), "val": recipes(4, 1), "test": recipes(test_count, 2)}
        archive = tmp_path / "sis.tar.gz"
        archive.write_bytes(sind_archive(stories))
        split_corpus(
            tmp_path,
            "a",
            READERS["sind"],
            {"archive": archive},
            options=None,
            sampling=SplitSettings(),
            test_only=False,
            other_tests=[],
            trained=True,
            expected=expected,
            tolerance=tolerance,
        )

    split_archive(4)
    split_archive(3, tolerance=0.25)
    with pytest.raises(InputError, match=r"sis.tar.gz has (3|11) documents in \w+, but (4|12) "):
        split_archive(3)


def test_missing_splits_are_drawn_from_train_according_to_the_seed(split):
    files = {"train": recipes(50, 0)}
    splits, _ = split(files, test_share=0.2)
    assert [len(splits[name]) for name in SPLITS] == [35, 5, 10]
    assert sorted(d for documents in splits.values() for d in documents) == sorted(files["train"])
    same_seed, _ = split(files, test_share=0.2)
    other_seed, _ = split(files, test_share=0.2, seed=1)
    assert splits == same_seed
    assert splits != other_seed


def test_an_empty_split_is_an_error_that_gives_the_counts(split, tmp_path):
    with pytest.raises(
        InputError, match=r"train split of dataset 'out' is empty \(2 read, 2 leaked"
    ):
        split({"train": recipes(2, 0), "dev": recipes(1, 1), "test": recipes(2, 0)})
    assert not list((tmp_path / "out").iterdir())


def test_a_truncated_local_archive_is_rejected(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"a": "b"})[:-9])
    files = {"part": tmp_path / "a.zip"}
    with pytest.raises(InputError, match=r"a\.zip: the archive is truncated"):
        split_corpus(
            tmp_path, "a", READERS["nsf"], files, nsf.Options(), SplitSettings(), False, []
        )


@pytest.mark.parametrize(
    ("stamp", "message"),
    [('{"format": "documents", "version": 99}', "Upgrade"), ("{}", "not a sentorder documents")],
)
def test_a_stored_file_of_a_newer_version_or_another_format_is_rejected(tmp_path, stamp, message):
    pq.write_table(pa.table({"id": ["a"]}, metadata={"sentorder": stamp}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match=message):
        read_documents(tmp_path / "a.parquet")


def test_repeated_sentences_do_not_keep_their_gold_order():
    unchanged = sum(canonical_order(["same", "same"], str(salt)) == [0, 1] for salt in range(400))
    assert 160 < unchanged < 240
