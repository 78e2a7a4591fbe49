"""Number a document's sentences canonically, and turn their scores into a decoder's objective."""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sentorder.corpora.documents import canonical_order, hash_uniform
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.mending.constraints import Constraints
from sentorder.support.errors import InputError
from sentorder.text.labels import normalize_units


class CanonicalDocument(NamedTuple):
    """A document in a numbering that depends only on its text.

    The scorer and the decoder see it in this form, so the order of the input cannot affect them.
    """

    sentences: list[str]  # without labels, such as list markers
    constraints: Constraints
    input_indices: list[int]  # the index in the input of each of `sentences`

    @classmethod
    def from_input(cls, document: list[str], constraints: Constraints) -> "CanonicalDocument":
        """Strip labels such as "1." from the sentences, and renumber them and the constraints."""
        sentences = normalize_units(document)
        indices = canonical_numbering(sentences, document)
        return cls([sentences[i] for i in indices], constraints.renumbered(indices.index), indices)

    def to_input_numbering(self, terms: dict[str, np.ndarray]) -> dict[str, np.ndarray]:
        """Reindex every axis of each term from the canonical numbering to that of the input."""
        inverse = np.argsort(self.input_indices)
        return {name: term[np.ix_(*[inverse] * term.ndim)] for name, term in terms.items()}


def canonical_numbering(sentences: list[str], originals: list[str]) -> list[int]:
    """Return the sentences' indices, sorted by a hash of their text.

    `sentences` have no labels, and `originals` are the same sentences as the user wrote them. Equal
    sentences are sorted by a hash of their originals, and otherwise stay in input order.
    """
    ranks = {sentences[i]: rank for rank, i in enumerate(canonical_order(sentences))}
    keys = [
        (ranks[sentence], hash_uniform(original))
        for sentence, original in zip(sentences, originals, strict=True)
    ]
    return sorted(range(len(sentences)), key=keys.__getitem__)


def build_objective(
    sentences: list[str],
    scores: dict[str, np.ndarray],
    constraints: Constraints | None = None,
    keep_duplicates_in_order: bool = True,
) -> dict[str, np.ndarray]:
    """Return the terms of `best_order` for a scorer's output on `sentences`.

    `precedence[i, j]` is -inf wherever the constraints forbid i to come before j. By default,
    identical sentences must also keep their order, so that swapping them does not count as another
    order. That does not apply to a sentence that a constraint names.
    """
    terms = {name: values.astype(float) for name, values in scores.items()}
    if not all(np.isfinite(values).all() for values in terms.values()):
        raise InputError("The model's scores are NaN or infinite. Copy or train the model again.")
    precedence_weight = float(terms.pop("precedence_weight", 1))
    probabilities = expit(terms.pop("precedence"))
    terms = joint_terms(probabilities, precedence_weight, **terms)

    if constraints is None:
        constraints = Constraints()
    is_forbidden = constraints.forbidden(len(sentences))
    if keep_duplicates_in_order:
        texts = np.array(sentences, object)
        is_free = ~np.isin(np.arange(len(texts)), constraints.named)
        are_duplicates = (texts[:, None] == texts) & is_free[:, None] & is_free
        is_forbidden = is_forbidden | np.tril(are_duplicates, -1)
    terms["precedence"][is_forbidden] = -np.inf
    return terms
