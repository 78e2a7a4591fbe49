"""A trained model that puts sentences in order."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from sentorder.corpora.documents import canonical_order, draw
from sentorder.decoding.batch import best_order_batch
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.mending.constraints import Constraints
from sentorder.mending.insertion import Insertion, belongs_at, gap_probabilities
from sentorder.mending.moves import Checked, Evidence, moved
from sentorder.mending.settings import Beliefs
from sentorder.reranking.loading import load_model
from sentorder.reranking.ordered import Ordered
from sentorder.reranking.reranker import Answer, Job, Reranker, Terms
from sentorder.scoring.scorers import Scorer
from sentorder.scoring.scores import checked_scores
from sentorder.support.errors import InputError
from sentorder.support.limits import check_document
from sentorder.text.english import require_english
from sentorder.text.labels import unlabelled
from sentorder.text.prose import split

DOCUMENTS_AT_ONCE = 64
TIME_LIMIT = 10.0

Document = Sequence[str] | str  # its sentences, or prose to be split


@dataclass(frozen=True)
class Orderer:
    """Load once, and call often, from any thread.

    The answer depends neither on the order of the sentences given, nor on their list markers.
    """

    scorer: Scorer
    card: dict[str, Any]  # its data, settings and metrics
    reranker: Reranker | None = None
    english_only: bool = False

    def __repr__(self) -> str:
        encoder = self.card["settings"].get("encoder")
        parts = [f"{self.card['scorer']} scorer" + (f" on {encoder}" if encoder else "")]
        if self.reranker:
            parts.append(f"reranked by {self.reranker.settings.language_model}")
        return f"<Orderer: {', '.join(part.partition('@')[0] for part in parts)}>"

    @classmethod
    def load(
        cls,
        folder: str | Path | None = None,
        precision: str = "auto",
        device: str = "auto",
        rerank: bool | str | Path | None = None,
    ) -> "Orderer":
        """Load the ready model, a model folder, or `owner/name` from the Hugging Face hub.

        `device` is auto, cpu, cuda or mps. `rerank` is True, False, or a causal language model's
        name or folder. By default the model's card decides.

        With no model named, text that is surely not English is refused.
        """
        return cls(*load_model(folder, precision, device, rerank), english_only=not folder)

    def order(
        self,
        sentences: Document,
        time_limit: float | None = TIME_LIMIT,
        *,
        first: int | None = None,
        last: int | None = None,
        before: Sequence[Sequence[int]] = (),
        keep: Sequence[int] = (),
    ) -> Ordered:
        """Return the best order that meets the constraints, which are indices into `sentences`.

        `before` has pairs (i, j): i comes anywhere before j. `keep` stay in that relative order.
        """
        constraints = Constraints(
            first, last, () if before is None else before, () if keep is None else keep
        )
        return self.order_batch([sentences], time_limit, [constraints])[0]

    def order_batch(
        self,
        documents: Iterable[Document],
        time_limit: float | None = TIME_LIMIT,
        constraints: Iterable[Constraints] | None = None,
    ) -> list[Ordered]:
        """Order each document. After `time_limit` seconds on one, its best so far is returned."""
        return list(self.order_each(documents, time_limit, constraints))

    def order_each(
        self,
        documents: Iterable[Document],
        time_limit: float | None = TIME_LIMIT,
        constraints: Iterable[Constraints] | None = None,
    ) -> Iterator[Ordered]:
        """Yield the results of `order_batch` as they come. All documents are checked first."""
        listed, known = with_constraints(documents, constraints)
        self._require_language(listed)
        for start in range(0, len(listed), DOCUMENTS_AT_ONCE):
            batch = slice(start, start + DOCUMENTS_AT_ONCE)
            yield from self._order(listed[batch], known[batch], time_limit)

    def scores(self, sentences: Document) -> dict[str, np.ndarray]:
        """Return the terms of `best_order`, which then gives the order before any reranking."""
        self._require_language([document := as_document(sentences, 1)])
        return self._terms(document, Constraints())

    def check(
        self, sentences: Document, *, context: str = "", threshold: float | None = None
    ) -> Checked:
        """Say whether one sentence is out of place, believing that the author is mostly right.

        `context` is what a reader has just passed, such as a heading. There are moves if the chance
        that something is out of place is above `threshold`, which by default is the model's own.
        """
        return next(self.check_each([sentences], contexts=[context], threshold=threshold))

    def check_each(
        self,
        documents: Iterable[Document],
        constraints: Iterable[Constraints] | None = None,
        *,
        contexts: Iterable[str] | None = None,
        threshold: float | None = None,
    ) -> Iterator[Checked]:
        """No move breaks a constraint, which the order as given must meet."""
        self.require_probabilities()
        if threshold is not None and not 0 <= threshold <= 1:
            raise InputError(f"The threshold is a chance, and {threshold} is none. Give 0 to 1.")
        listed, known = with_constraints(documents, constraints)
        self._require_language(listed)
        jobs = zip(listed, known, [""] * len(listed) if contexts is None else contexts, strict=True)
        return self.map(lambda job: self.checked(*job, threshold=threshold), jobs)

    def checked(
        self, document: list[str], fixed: Constraints, context: str, threshold: float | None = None
    ) -> Checked:
        if len(document) < 2:
            return Checked(1.0, [], [])
        fixed.check_as_given(len(document), "a document")
        evidence = self.evidence(document, fixed, context)
        beliefs = Beliefs(**self.card.get("check", {}))
        belief = beliefs.reranked if evidence.is_judged else beliefs.plain
        if threshold is not None:
            belief = belief.model_copy(update={"threshold": threshold})
        cut = self.scorer.truncated(unlabelled(document))
        return Checked(*evidence.verdict(belief, document), cut)

    def map(self, function: Callable[[Job], Answer], jobs: Iterable[Job]) -> Iterator[Answer]:
        """Share documents among the cores, where that is worth while."""
        return self.reranker.map(function, jobs) if self.reranker else map(function, jobs)

    def evidence(
        self, document: list[str], fixed: Constraints | None = None, context: str = ""
    ) -> Evidence:
        terms = self._terms(document, fixed or Constraints(), copies_stay=False)
        return Evidence.of(unlabelled(document), terms, self.reranker, context)

    def insert(self, sentences: Document, new: str) -> Insertion:
        """Say where `new` belongs, with the sentences held in the order given."""
        self.require_probabilities()
        document = as_document([*as_document(sentences, 1), new], 1)
        self._require_language([document])
        # The new sentence has no number yet, which would make the others' look like text.
        bare = [*unlabelled(document[:-1]), unlabelled(document)[-1]]
        terms = self._terms(bare, Constraints(), copies_stay=False)
        chances = gap_probabilities(bare, terms, self.reranker)
        order = moved(len(document), len(document) - 1, position := int(chances.argmax()))
        cut = sorted(map(order.index, self.scorer.truncated(bare)))
        belongs = belongs_at(position, bare, self.reranker.model) if self.reranker else None
        return Insertion(position, chances.tolist(), [document[i] for i in order], cut, belongs)

    def _require_language(self, documents: list[list[str]]) -> None:
        for number, document in enumerate(documents if self.english_only else (), 1):
            require_english(document, f"document {number}")

    def require_probabilities(self) -> None:
        if "calibration" not in self.card:
            raise InputError("This model has no calibrated probabilities. Use a set model.")

    def _terms(
        self, document: list[str], constraints: Constraints, copies_stay: bool = True
    ) -> dict[str, np.ndarray]:
        bare = unlabelled(document)
        units = numbering(bare, document)
        shown, back = [bare[i] for i in units], np.argsort(units)
        given = constraints.renumbered(units.index)
        terms = objective(shown, self._scores([shown])[0], given, copies_stay)
        return {n: term[np.ix_(*[back] * term.ndim)] for n, term in terms.items()}

    def _order(
        self, documents: list[list[str]], constraints: list[Constraints], time_limit: float | None
    ) -> Iterator[Ordered]:
        bare = list(map(unlabelled, documents))
        numberings = list(map(numbering, bare, documents))
        shown = [[d[i] for i in units] for d, units in zip(bare, numberings, strict=True)]
        given = [c.renumbered(u.index) for c, u in zip(constraints, numberings, strict=True)]
        problems = list(map(objective, shown, self._scores(shown), given))
        bests = [] if self.reranker else best_order_batch(problems, time_limit)

        def finish(number: int) -> Ordered:
            texts, units, reranker = shown[number], numberings[number], self.reranker
            terms: Terms = problems[number]
            if reranker:
                terms = reranker.linked(texts, terms, alone=len(documents) == 1)
                shortlist = reranker.shortlist(texts, terms, time_limit)
                best, reranked = shortlist.choice(reranker.settings), (shortlist, reranker.settings)
            else:
                best, reranked = bests[number], None
            cut = self.scorer.truncated(texts) if len(texts) > 1 else []
            return Ordered(
                [units[unit] for unit in best.order],
                [documents[number][units[unit]] for unit in best.order],
                best.optimal,
                sorted(units[unit] for unit in cut),
                terms if "calibration" in self.card else None,
                units,
                best.timed_out,
                reranked,
            )

        return self.map(finish, range(len(documents)))

    def _scores(self, documents: list[list[str]]) -> list[dict[str, np.ndarray]]:
        if self.scorer.is_truer_alone:
            return [checked_scores(self.scorer, [document])[0] for document in documents]
        return checked_scores(self.scorer, documents)


def with_constraints(
    documents: Iterable[Document], constraints: Iterable[Constraints] | None
) -> tuple[list[list[str]], list[Constraints]]:
    if isinstance(documents, str):
        raise InputError("A batch is a list of documents. For one, call `order` or `check`.")
    listed = [as_document(d, number) for number, d in enumerate(documents, 1)]
    known = [Constraints()] * len(listed) if constraints is None else list(constraints)
    for number, (document, given) in enumerate(zip(listed, known, strict=True), 1):
        given.check(len(document), f"document {number}")
    return listed, known


def as_document(sentences: Document, number: int) -> list[str]:
    listed = split(sentences) if isinstance(sentences, str) else list(sentences)
    if not all(isinstance(sentence, str) for sentence in listed):
        raise InputError(f"document {number} must be a string, or a list of strings")
    check_document(listed, f"document {number}")
    return listed


def numbering(sentences: list[str], labelled: list[str] | None = None) -> list[int]:
    """Return the canonical order, but with repeated sentences in the order given."""
    ranks = {sentences[i]: rank for rank, i in enumerate(canonical_order(sentences))}
    keys = [
        (ranks[s], draw(whole)) for s, whole in zip(sentences, labelled or sentences, strict=True)
    ]
    return sorted(range(len(sentences)), key=keys.__getitem__)


def objective(
    sentences: list[str],
    scores: dict[str, np.ndarray],
    constraints: Constraints | None = None,
    copies_stay: bool = True,
) -> dict[str, np.ndarray]:
    terms = {name: values.astype(float) for name, values in scores.items()}
    if not all(np.isfinite(values).all() for values in terms.values()):
        raise InputError("The model's scores are not numbers. Copy or train the model again.")
    weight = float(terms.pop("precedence_weight", 1))
    terms = joint_terms(expit(terms.pop("precedence")), weight, **terms)
    # Copies keep their order, so that swapping two of them does not count as another order.
    texts, constraints = np.array(sentences, object), constraints or Constraints()
    is_free = ~np.isin(np.arange(len(texts)), constraints.named) & copies_stay
    are_copies = (texts[:, None] == texts) & is_free[:, None] & is_free
    terms["precedence"][np.tril(are_copies, -1) | constraints.forbidden(len(texts))] = -np.inf
    return terms
