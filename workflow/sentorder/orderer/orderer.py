"""A trained model that puts sentences in order."""

import reprlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from numbers import Real
from pathlib import Path
from typing import Any

import numpy as np
from scipy.special import expit

from sentorder.corpora.documents import canonical_order, hash_uniform
from sentorder.decoding.batch import best_order_batch
from sentorder.decoding.pairwise.joint import joint_terms
from sentorder.inputs.passages import Passage
from sentorder.mending.constraints import Constraints
from sentorder.mending.insertion import Draft, Insertion
from sentorder.mending.moves import Checked, MoveCandidates
from sentorder.mending.settings import CheckConfig
from sentorder.orderer.loading import load_model
from sentorder.orderer.ordered import Ordered
from sentorder.reranking.reranker import Answer, Job, Reranker
from sentorder.scoring.scorers import Scorer, Terms
from sentorder.scoring.scores import checked_scores
from sentorder.support.errors import InputError, require_text
from sentorder.support.limits import check_document
from sentorder.text.labels import as_read
from sentorder.text.languages import Languages, require_language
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
    languages: Languages = None  # text that is surely in another is refused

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
        any_language: bool = False,
    ) -> "Orderer":
        """Load the ready model, a model folder, or `owner/name` from the Hugging Face hub.

        `device` is auto, cpu, cuda or mps. `rerank` is True, False, or a causal language model's
        name or folder. By default the model's card decides.

        Text that is surely in none of the card's `languages` is refused, unless `any_language`.
        """
        scorer, card, reranker = load_model(folder, precision, device, rerank)
        return cls(scorer, card, reranker, None if any_language else card.get("languages"))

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
        constraints = Constraints(first, last, before, keep)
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

        `context` is what a reader has just passed, such as a heading. There are moves if their
        scores add up to more than `threshold`, which by default is the model's own.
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
        if threshold is not None and not (isinstance(threshold, Real) and 0 <= threshold <= 1):
            raise InputError(f"The threshold is {threshold!r}. Give 0 to 1.")
        listed, known = with_constraints(documents, constraints)
        self._require_language(listed)
        jobs = zip(listed, known, one_each(contexts, "contexts", "", len(listed)), strict=True)
        return self.map(lambda job: self.checked(*job, threshold=threshold), jobs)

    def checked(
        self, document: list[str], fixed: Constraints, context: str, threshold: float | None = None
    ) -> Checked:
        if len(document) < 2:
            return Checked(1.0, [], [])
        fixed.check_as_given(len(document), "a document")
        evidence = self.evidence(document, fixed, context)
        beliefs = CheckConfig(**self.card.get("check", {}))
        belief = beliefs.reranked if evidence.is_reranked else beliefs.plain
        if threshold is not None:
            belief = belief.model_copy(update={"threshold": threshold})
        cut = self.scorer.truncated(as_read(document))
        return Checked(*evidence.verdict(belief, document), cut)

    def map(self, function: Callable[[Job], Answer], jobs: Iterable[Job]) -> Iterator[Answer]:
        """Share documents among the cores, where that is worth while."""
        return self.reranker.map(function, jobs) if self.reranker else map(function, jobs)

    def evidence(
        self, document: list[str], fixed: Constraints | None = None, context: str = ""
    ) -> MoveCandidates:
        terms = self._terms(document, fixed or Constraints(), copies_stay=False)
        return MoveCandidates.of(as_read(document), terms, self.reranker, context)

    def insert(self, sentences: Document, new: str) -> Insertion:
        """Say where `new` belongs, with the sentences held in the order given."""
        require_text(new, "The new sentence")
        document = as_document(sentences, 1)
        return self.insert_among([Passage("1", "document 1", document)], new)

    def insert_among(self, passages: Sequence[Passage], new: str) -> Insertion:
        """Say where `new` belongs in a draft. Each passage has gaps of its own at both ends."""
        self.require_probabilities()
        document = as_document([*(unit for each in passages for unit in each.sentences), new], 1)
        self._require_language([document])
        draft = Draft.of(passages, new)
        terms = self._terms(draft.units, Constraints(), copies_stay=False)
        return draft.insertion(terms, self.scorer.truncated(draft.units), self.reranker)

    def _require_language(self, documents: list[list[str]]) -> None:
        for number, document in enumerate(documents, 1):
            require_language(document, f"document {number}", self.languages)

    def require_probabilities(self) -> None:
        if "calibration" not in self.card:
            raise InputError("This model has no calibrated probabilities. Use a set model.")

    def _terms(
        self, document: list[str], constraints: Constraints, copies_stay: bool = True
    ) -> dict[str, np.ndarray]:
        bare = as_read(document)
        units = numbering(bare, document)
        shown, back = [bare[i] for i in units], np.argsort(units)
        given = constraints.renumbered(units.index)
        terms = objective(shown, self._scores([shown])[0], given, copies_stay)
        return {n: term[np.ix_(*[back] * term.ndim)] for n, term in terms.items()}

    def _order(
        self, documents: list[list[str]], constraints: list[Constraints], time_limit: float | None
    ) -> Iterator[Ordered]:
        bare = list(map(as_read, documents))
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
    if not is_collection(documents):
        raise InputError("A batch is a list of documents. For one, call `order` or `check`.")
    listed = [as_document(d, number) for number, d in enumerate(documents, 1)]
    known = one_each(constraints, "constraints", Constraints(), len(listed))
    for number, (document, given) in enumerate(zip(listed, known, strict=True), 1):
        given.check(len(document), f"document {number}")
    return listed, known


def one_each(values: Iterable[Job] | None, name: str, default: Job, count: int) -> list[Job]:
    """Return a value of the default's type for each of `count` documents."""
    if values is None:
        return [default] * count
    listed = list(values) if is_collection(values) else []
    if len(listed) != count or not all(isinstance(value, type(default)) for value in listed):
        raise InputError(f"`{name}` must have one {type(default).__name__} for each document.")
    return listed


def as_document(sentences: Document, number: int) -> list[str]:
    if isinstance(sentences, str):
        listed = split(sentences)
    else:
        listed = list(sentences) if is_collection(sentences) else [sentences]  # type: ignore[list-item]
    for value in listed:
        if not isinstance(value, str):
            raise InputError(
                f"document {number} must be a string, or a list of strings, and holds "
                f"{reprlib.repr(value)}. Drop or fill in the missing text."
            )
    check_document(listed, f"document {number}")
    return listed


def is_collection(value: object) -> bool:
    """Say whether a value is a list or the like. A dictionary would give only its keys."""
    is_scalar = isinstance(value, str | bytes | Mapping) or getattr(value, "ndim", 1) == 0
    return isinstance(value, Iterable) and not is_scalar


def numbering(sentences: list[str], labelled: list[str] | None = None) -> list[int]:
    """Return the canonical order, but with repeated sentences in the order given."""
    ranks = {sentences[i]: rank for rank, i in enumerate(canonical_order(sentences))}
    keys = [
        (ranks[s], hash_uniform(whole))
        for s, whole in zip(sentences, labelled or sentences, strict=True)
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
