"""Real B-TSort scores, against what its authors' code and a separate implementation printed."""

import csv

import numpy as np
import pytest
from scipy.special import expit

from sentorder import decode, evaluate
from sentorder.corpora.readers.btsort import read_results
from sentorder.decoding.pairwise.toposort import has_cycle


def matrices(document):
    logits, asked = np.zeros((document.size,) * 2), np.zeros((document.size,) * 2, bool)
    for (a, b), logit in document.logits.items():
        logits[a, b], logits[b, a], asked[a, b] = logit, -logit, True
    return expit(logits), asked


def test_every_expected_row(shared):
    results = read_results(shared / "reference/btsort_nips_logits.tsv")
    documents = [matrices(document) for document in results.values()]
    subsets = {
        "all": documents,
        "cyclic": [document for document in documents if has_cycle(*document)],
        "acyclic": [document for document in documents if not has_cycle(*document)],
    }
    rng = np.random.default_rng(0)
    numberings = {"correct": np.arange, "reverse": lambda n: np.arange(n)[::-1]}
    numberings["shuffled"] = rng.permutation
    with (shared / "reference/btsort_nips_expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 8
    for row in rows:
        decoder, indexing, subset, _ = map(row.pop, ("decoder", "indexing", "subset", "origin"))
        expected = {metric: float(value) for metric, value in row.items() if value}
        for name in numberings if indexing == "any" else [indexing]:
            orders = []
            for p, asked in subsets[subset]:
                units = numberings[name](len(p))
                renumber = np.ix_(units, units)
                orders.append(units[decode(p[renumber], decoder, asked=asked[renumber]).order])
            metrics = evaluate(orders)
            found = {metric: metrics[metric] for metric in expected}
            assert found == pytest.approx(expected, abs=0.001), (decoder, name, subset)
