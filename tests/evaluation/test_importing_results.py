"""Importing a user's scores and predictions into the workflow, in every format."""

import json
from pathlib import Path

import numpy as np
import pytest
from scipy.special import expit, logit

from samples import btsort_file, eos_lines, recipes
from sentorder.corpora.documents import read_documents
from sentorder.corpora.readers import eos
from sentorder.corpora.settings import SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.evaluation.external.own_predictions import import_predictions
from sentorder.evaluation.external.own_scores import import_scores
from sentorder.evaluation.predictions import read_predictions
from sentorder.scoring.scores import read_scores
from sentorder.support.errors import InputError

DOCUMENTS = recipes(8, 0)
RNG = np.random.default_rng(0)
MATRICES = [RNG.random((len(d), len(d))) * (1 - np.eye(len(d))) for d in DOCUMENTS]
MATRIX_2X2 = [[0, 0.9], [0.1, 0]]


@pytest.fixture(autouse=True)
def splits(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("test.txt").write_text(eos_lines(DOCUMENTS))
    capped = SplitSettings(max_documents={"test": 6})
    split_corpus(Path(), "a", eos.__name__, {"test": Path("test.txt")}, None, capped, True, [])


def write_jsonl(rows):
    Path("mine.jsonl").write_text("".join(json.dumps(row) + "\n" for row in rows))
    return Path("mine.jsonl")


def corpus_index(document):
    return int(document.id.removeprefix("test-")) - 1


def shuffled_row(p, sentences):
    """Return a row whose sentences are rotated by one place, and in upper case."""
    permutation = np.roll(np.arange(len(p)), 1)
    row = {
        "p": p[np.ix_(permutation, permutation)].tolist(),
        "gold": np.argsort(permutation).tolist(),
    }
    return row | {"sentences": [sentences[i].upper() for i in permutation]}


def write_pair_array():
    pairs = [
        (p[j, i], p[i, j]) for p in MATRICES for i, j in np.transpose(np.triu_indices(len(p), 1))
    ]
    np.save("mine.npy", pairs)
    return Path("mine.npy")


SCORE_FILE_WRITERS = {
    "in the corpus's order": lambda: write_jsonl({"p": p.tolist()} for p in MATRICES),
    "in the split's order": lambda: write_jsonl(
        {"P": MATRICES[corpus_index(d)].tolist()} for d in read_documents(Path("test.parquet"))
    ),
    "log odds by id": lambda: write_jsonl(
        {"id": f"test-{n + 1}", "precedence": logit(MATRICES[n]).tolist()} for n in range(7, -1, -1)
    ),
    "shuffled, by text": lambda: write_jsonl(list(map(shuffled_row, MATRICES, DOCUMENTS))[::-1]),
    "by text, with misleading ids": lambda: write_jsonl(
        shuffled_row(MATRICES[n], DOCUMENTS[n]) | {"id": f"test-{8 - n}"} for n in range(8)
    ),
    "an array of pairs": write_pair_array,
}


@pytest.mark.parametrize("form", SCORE_FILE_WRITERS)
def test_scores_in_every_form_are_matched_to_their_documents(form):
    import_scores(Path(), SCORE_FILE_WRITERS[form](), Path(), "test")
    # The output must be valid input too.
    Path("scores.parquet").rename("ours.parquet")
    import_scores(Path(), Path("ours.parquet"), Path(), "test")
    imported = list(read_scores(Path("scores.parquet")))
    assert [d.id for d in imported] == [d.id for d in read_documents(Path("test.parquet"))]
    for document in imported:
        gold = np.argsort(document.positions)
        p = expit(document.terms["precedence"])[np.ix_(gold, gold)] * (1 - np.eye(len(gold)))
        assert p == pytest.approx(MATRICES[corpus_index(document)], abs=1e-12)


def test_a_direction_that_was_not_scored_is_the_complement_of_the_other():
    Path("mine.tsv").write_text(btsort_file(DOCUMENTS))
    upper = [
        [[3.5 if i < j else None for j in range(len(d))] for i in range(len(d))] for d in DOCUMENTS
    ]
    for file in (Path("mine.tsv"), write_jsonl({"precedence": matrix} for matrix in upper)):
        import_scores(Path(), file, Path(), "test")
        for document in read_scores(Path("scores.parquet")):
            assert document.terms["precedence"][:2, :2].tolist() == [[0, 3.5], [-3.5, 0]]


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ([{"scores": MATRIX_2X2}], "line 1: expected an object with either `p`"),
        (
            [{"p": MATRIX_2X2}, {"id": 7, "p": [[0, 1], [0]]}],
            r"line 2 \(document '7'\): `p` must be 2 rows",
        ),
        ([{"p": [[0, -3], [3, 0]]}], r"`p\[0\]\[1\]` is not a probability. Give log odds"),
        ([{"p": [[0, None], [None, 0]]}], "nor is its reverse"),
        ([{"p": MATRIX_2X2, "first": [1]}], "`first` must be a list of 2"),
        ([{"p": MATRIX_2X2, "last": [1, None]}], r"`last\[1\]` is not finite"),
        (
            [{"p": MATRIX_2X2, "first": [1, 0]}, {"p": MATRIX_2X2}],
            "line 2: `first` is in some documents only",
        ),
        ([{"p": MATRIX_2X2, "gold": [0, 0]}], "`gold` must list each index"),
        ([{"p": MATRIX_2X2, "sentences": ["a"]}], "1 `sentences`, and scores for 2"),
        ([{"p": np.eye(201).tolist()}], "exceed the limit of 200"),
        (
            [{"p": p.tolist(), "sentences": ["Else."] * len(p)} for p in MATRICES],
            "are not those of",
        ),
        ([{"p": MATRIX_2X2}], "nothing for the test document 'test-"),
        ([{"p": MATRIX_2X2}] * 8, r"line \d: there are 2 sentences, and the document 'test-"),
        ([{"p": MATRIX_2X2, "id": f"test-{n // 2 + 1}"} for n in range(16)], "is used twice"),
        (
            [
                shuffled_row(*pair) | {"gold": None}
                for pair in zip(MATRICES, DOCUMENTS, strict=True)
            ],
            "its gold order is not that of the document",
        ),
    ],
)
def test_invalid_scores_get_an_error_that_names_the_file_and_the_fault(rows, message):
    with pytest.raises(InputError, match=f"mine.jsonl.*{message}"):
        import_scores(Path(), write_jsonl(rows), Path(), "test")


@pytest.mark.parametrize(
    "form",
    [
        lambda d, order: order,
        lambda d, order: {"order": [i + 1 for i in order]},
        lambda d, order: [d[i] for i in order],
        lambda d, order: {"sentences": d[::-1], "order": [len(d) - 1 - i for i in order]},
        lambda d, order: {
            "gold": list(range(len(d)))[::-1],
            "pred": [len(d) - 1 - i for i in order],
        },
    ],
)
def test_predictions_in_every_form_are_stored_as_gold_positions(form):
    rows = (form(d, [*range(1, len(d)), 0]) for d in DOCUMENTS)
    import_predictions(Path(), write_jsonl(rows), Path(), "test")
    stored = read_predictions(Path("predictions.parquet"))
    assert len(stored) == 6
    for row in stored.itertuples():
        assert list(row.order) == [*range(1, len(DOCUMENTS[corpus_index(row)])), 0]


def test_evaluate_reads_scores_as_json_lines_but_not_as_a_pair_array(sentorder):
    matrices = [np.triu(np.full((len(d),) * 2, 0.8), 1) + 0.1 for d in DOCUMENTS]
    rows = (
        shuffled_row(p, d) | {"first": [0] * len(d)}
        for p, d in zip(matrices, DOCUMENTS, strict=True)
    )
    results = json.loads(sentorder("evaluate", write_jsonl(rows), "--json"))["results"]
    assert len(results) == 6 * 3  # decoders times numberings
    assert {row["pmr"] for row in results} == {100}
    assert "where a document ends" in sentorder("evaluate", write_pair_array(), fails=True)
