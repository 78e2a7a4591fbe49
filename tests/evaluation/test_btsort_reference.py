"""Decode real B-TSort scores, and compare with its authors' code and a separate implementation."""

import csv

import numpy as np
import pytest
from scipy.special import expit

from sentorder import decode, evaluate
from sentorder.corpora.readers.btsort import read_results
from sentorder.decoding.pairwise.toposort import has_cycle


def to_matrices(document):
    """Return the probabilities, and a mask of the direction in which each pair was scored."""
    shape = (document.size, document.size)
    logits = np.zeros(shape)
    is_scored = np.zeros(shape, bool)
    for (a, b), logit in document.logits.items():
        logits[a, b] = logit
        logits[b, a] = -logit
        is_scored[a, b] = True
    return expit(logits), is_scored


def decode_renumbered(documents, decoder, numbering):
    """Decode each document under a numbering, and return the orders as gold positions."""
    orders = []
    for p, is_scored in documents:
        permutation = numbering(len(p))
        renumber = np.ix_(permutation, permutation)
        result = decode(p[renumber], decoder, asked=is_scored[renumber])
        orders.append(permutation[result.order])
    return orders


def test_decoders_reproduce_every_reference_row(shared):
    results = read_results(shared / "reference/btsort_nips_logits.tsv")
    documents = [to_matrices(document) for document in results.values()]
    subsets = {
        "all": documents,
        "cyclic": [document for document in documents if has_cycle(*document)],
        "acyclic": [document for document in documents if not has_cycle(*document)],
    }
    rng = np.random.default_rng(0)
    numberings = {
        "correct": np.arange,
        "reverse": lambda n: np.arange(n)[::-1],
        "shuffled": rng.permutation,
    }
    with (shared / "reference/btsort_nips_expected.tsv").open() as table:
        rows = list(csv.DictReader(table, delimiter="\t"))
    assert len(rows) == 8
    for row in rows:
        decoder, indexing, subset, _ = map(row.pop, ("decoder", "indexing", "subset", "origin"))
        expected = {metric: float(value) for metric, value in row.items() if value}
        names = list(numberings) if indexing == "any" else [indexing]
        for name in names:
            metrics = evaluate(decode_renumbered(subsets[subset], decoder, numberings[name]))
            actual = {metric: metrics[metric] for metric in expected}
            assert actual == pytest.approx(expected, abs=0.001), (decoder, name, subset)
