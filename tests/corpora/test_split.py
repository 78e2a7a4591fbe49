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
        splits = {s: [d.sentences for d in read_documents(out / f"{s}.parquet")] for s in SPLITS}
        return splits, json.loads((out / "counts.json").read_text())["splits"]

    return run


def test_drops_are_counted(split):
    train = [*recipes(10, 0), ["alone"], ["", ""], ["a"] * 41]
    files = {"train": train, "dev": recipes(2, 1), "test": recipes(2, 2)}
    splits, counts = split(files, max_documents={"train": 6})
    assert len(splits["train"]) == 6
    expected = {"read": 13, "empty": 1, "one_sentence": 1, "too_long": 1, "over_cap": 4}
    assert expected.items() <= counts["train"].items()


def test_documents_under_the_least_length_are_counted(split):
    files = {
        name: [*recipes(2, seed, [3]), *recipes(1, seed, [4])] for seed, name in enumerate(SPLITS)
    }
    splits, counts = split(files, min_sentences=4)
    assert list(map(len, splits["test"])) == [4] and counts["test"]["too_short"] == 2
    with pytest.raises(InputError, match=r"3 too_short.* of 5 to 40 sentences"):
        split(files, min_sentences=5)
    with pytest.raises(ValueError, match="above `max_sentences`, 40"):
        SplitSettings(min_sentences=41)


def test_a_corpus_with_no_test_split_is_tested_on_the_same_part_whether_or_not_it_trains(split):
    files = {"train": recipes(30, 0)}
    only_tested, trained = (split(files, test_only=only)[0] for only in (True, False))
    assert len(only_tested["test"]) == 3 and only_tested == trained


def test_leaks_leave_train_however_they_are_spelt(split, tmp_path):
    clean, in_dev, in_test, in_other_test = recipes(4, 0)
    split({"test": [in_other_test]}, "other", test_only=True)
    respelt = [sentence.upper().replace(" .", "!") for sentence in in_test]
    files = {"train": [clean, in_dev, respelt, in_other_test], "dev": [in_dev, in_test]}
    splits, counts = split(
        files | {"test": [in_test]}, other_tests=[tmp_path / "other/test.parquet"]
    )
    assert splits == {"train": [clean], "dev": [in_dev], "test": [in_test]}
    assert [counts[name]["leaked"] for name in SPLITS] == [3, 1, 0]


def test_a_cap_on_test_changes_no_training_data_and_can_come_later(split, tmp_path):
    files = {"train": recipes(12, 0), "dev": recipes(2, 1), "test": recipes(6, 0)}
    whole, _ = split(files, "whole")
    capped, counts = split(files, "capped", max_documents={"test": 2})
    assert capped == whole | {"test": whole["test"][:2]}
    cap_test(tmp_path, tmp_path / "whole", 2)
    assert json.loads((tmp_path / "counts.json").read_text())["splits"] == counts
    assert read_documents(tmp_path / "test.parquet") == read_documents(
        tmp_path / "capped/test.parquet"
    )


@pytest.mark.parametrize("wanted", [1, 8, 99])
def test_long_documents_follow_the_sample_until_there_are_enough(split, tmp_path, wanted):
    whole, _ = split({"test": recipes(40, 0, sizes=(3, 4, 12))}, "whole", test_only=True)
    cap_test(tmp_path, tmp_path / "whole", 10, (wanted, 10))
    kept = [document.sentences for document in read_documents(tmp_path / "test.parquet")]
    long = [document for document in whole["test"] if len(document) > 10]
    assert kept[:10] == whole["test"][:10]
    assert kept[10:] == [document for document in long[:wanted] if document not in kept[:10]]
    counts = json.loads((tmp_path / "counts.json").read_text())["splits"]["test"]
    assert (counts["documents"], counts["over_cap"]) == (len(kept), 40 - len(kept))


@pytest.mark.parametrize("expected", [{"train": 4, "test": 4}, {"all": 12}])
def test_an_archive_that_lacks_a_document_stops_the_run(tmp_path, expected):
    def prepare(tested, tolerance=0.0):
        stories = {"train": recipes(4, 0), "val": recipes(4, 1), "test": recipes(tested, 2)}
        (archive := tmp_path / "sis.tar.gz").write_bytes(sind_archive(stories))
        corpus = READERS["sind"], {"archive": archive}, None
        split_corpus(tmp_path, "a", *corpus, SplitSettings(), False, [], True, expected, tolerance)

    prepare(4)
    prepare(3, tolerance=0.25)
    with pytest.raises(InputError, match=r"sis.tar.gz has (3|11) documents in \w+, where (4|12) "):
        prepare(3)


def test_missing_splits_are_carved_by_the_seed(split):
    files = {"train": recipes(50, 0)}
    splits, _ = split(files, test_share=0.2)
    assert [len(splits[name]) for name in SPLITS] == [35, 5, 10]
    assert sorted(d for documents in splits.values() for d in documents) == sorted(files["train"])
    assert splits == split(files, test_share=0.2)[0] != split(files, test_share=0.2, seed=1)[0]


def test_an_empty_split_stops_with_its_cause(split, tmp_path):
    with pytest.raises(
        InputError, match=r"train split of dataset 'out' is empty \(2 read, 2 leaked"
    ):
        split({"train": recipes(2, 0), "dev": recipes(1, 1), "test": recipes(2, 0)})
    assert not list((tmp_path / "out").iterdir())


def test_a_truncated_local_archive(tmp_path):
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
def test_a_stored_file_of_another_version_or_kind(tmp_path, stamp, message):
    pq.write_table(pa.table({"id": ["a"]}, metadata={"sentorder": stamp}), tmp_path / "a.parquet")
    with pytest.raises(InputError, match=message):
        read_documents(tmp_path / "a.parquet")


def test_repeated_sentences_do_not_keep_their_gold_order():
    kept = sum(canonical_order(["same", "same"], str(salt)) == [0, 1] for salt in range(400))
    assert 160 < kept < 240
