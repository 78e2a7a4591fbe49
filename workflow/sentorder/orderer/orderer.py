"""`Orderer`: a trained model that orders sentences, checks their order, and inserts new ones."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from sentorder.inputs.passages import Passage
from sentorder.mending.constraints import Constraints
from sentorder.mending.insertion import Draft, Insertion
from sentorder.mending.moves import Checked, MoveCandidates
from sentorder.mending.settings import CheckConfig
from sentorder.orderer.arguments import (
    Document,
    one_per_document,
    validate_batch,
    validate_document,
    validate_threshold,
)
from sentorder.orderer.loading import load_model, load_rereader, rerank_for_thorough
from sentorder.orderer.objective import CanonicalDocument, build_objective
from sentorder.orderer.ordered import Ordered
from sentorder.orderer.time_limits import TimeLimit, decode_batch, seconds_for
from sentorder.reranking.reranker import Answer, Job, Reranker
from sentorder.reranking.thorough import Rereader, map_documents
from sentorder.scoring.scorers import Scorer, Terms
from sentorder.scoring.scores import score_and_validate
from sentorder.support.errors import InputError, require_text
from sentorder.text.labels import normalize_units
from sentorder.text.languages import Languages, require_language

DOCUMENTS_PER_BATCH = 64


@dataclass(frozen=True)
class Orderer:
    """A trained model that puts sentences in order. Create one with `Orderer.load`.

    Loading is slow, so load it once and reuse it. It is safe to call from several threads.

    A document is a list of sentences, or a string, which is split into sentences. The order found
    does not depend on the order of the input, or on list markers such as "1.". Bad input raises
    `InputError`.
    """

    scorer: Scorer
    card: dict[str, Any]  # the model card: its training data, settings and metrics
    reranker: Reranker | None = None
    languages: Languages = None  # text that is clearly in another language is refused
    rereader: Rereader | None = None  # the larger language model of thorough mode

    def __repr__(self) -> str:
        description = f"{self.card['scorer']} scorer"
        if encoder := self.card["settings"].get("encoder"):
            description += f" on {strip_revision(encoder)}"
        if self.reranker:
            description += f", reranked by {strip_revision(self.reranker.settings.language_model)}"
        if self.rereader:
            description += f" and {strip_revision(self.rereader.settings.language_model)}"
        return f"<Orderer: {description}>"

    @classmethod
    def load(
        cls,
        folder: str | Path | None = None,
        precision: str = "auto",
        device: str = "auto",
        rerank: bool | str | Path | None = None,
        any_language: bool = False,
        thorough: bool = False,
    ) -> "Orderer":
        """Load a model folder, `owner/name` on the Hugging Face hub, or by default the ready model.

        `precision` is "auto", which uses a faster, lower precision where possible (int8 on a CPU),
        or "fp32". `device` is "auto", "cpu", "cuda" or "mps".

        `rerank` says whether a language model chooses among the best orders. It is True, False, or
        the name or folder of a causal language model. By default, the model card decides.

        With `thorough`, `order`, `check` and `insert` have a larger language model reread the best
        candidates wherever they are unsure. That downloads 3.4 GB, and is several times slower.

        Text that is clearly in none of the card's `languages` is refused, unless `any_language`.
        """
        if thorough:
            rerank = rerank_for_thorough(rerank)
        scorer, card, reranker = load_model(folder, precision, device, rerank)
        rereader = load_rereader(card, precision, device) if thorough else None
        languages = None if any_language else card.get("languages")
        return cls(scorer, card, reranker, languages, rereader)

    def order(
        self,
        sentences: Document,
        time_limit: TimeLimit = "auto",
        *,
        first: int | None = None,
        last: int | None = None,
        before: Sequence[Sequence[int]] = (),
        keep: Sequence[int] = (),
    ) -> Ordered:
        """Return the best order of `sentences` that satisfies the constraints.

        After `time_limit` seconds, the search stops with its best order so far. None is no limit.
        The default is 10 seconds, or 1 for a document of more than 100 sentences.

        The constraints are indices into `sentences`. `first` and `last` pin the two ends. `before`
        lists pairs (i, j), where i must come anywhere before j. `keep` lists sentences that must
        appear in that order, possibly with others between.
        """
        constraints = Constraints(first, last, before, keep)
        return self.order_batch([sentences], time_limit, [constraints])[0]

    def order_batch(
        self,
        documents: Iterable[Document],
        time_limit: TimeLimit = "auto",
        constraints: Iterable[Constraints] | None = None,
    ) -> list[Ordered]:
        """Order each document, as `order` does.

        `time_limit` applies to each document, and `constraints` has one `Constraints` for each.
        """
        return list(self.order_each(documents, time_limit, constraints))

    def order_each(
        self,
        documents: Iterable[Document],
        time_limit: TimeLimit = "auto",
        constraints: Iterable[Constraints] | None = None,
    ) -> Iterator[Ordered]:
        """Yield the results of `order_batch` one at a time. All documents are validated first."""
        all_documents, all_constraints = validate_batch(documents, constraints)
        self._require_language(all_documents)
        for start in range(0, len(all_documents), DOCUMENTS_PER_BATCH):
            batch = slice(start, start + DOCUMENTS_PER_BATCH)
            yield from self._order(all_documents[batch], all_constraints[batch], time_limit)

    def scores(self, sentences: Document) -> dict[str, np.ndarray]:
        """Return the scorer's terms, as keyword arguments for `sentorder.best_order`.

        They are indexed like `sentences`. `best_order(**scores)` gives the order before reranking.
        """
        document = validate_document(sentences, 1)
        self._require_language([document])
        return self._terms(document, Constraints())

    def check(
        self, sentences: Document, *, context: str = "", threshold: float | None = None
    ) -> Checked:
        """Look for one misplaced sentence, assuming that the current order is mostly right.

        `context` is the text just before the sentences, such as a heading. Moves are suggested if
        their scores add up to more than `threshold`, which by default comes from the model card.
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
        """Return an iterator over the result of `check` for each document.

        `constraints` and `contexts` have one item per document. A document's current order must
        satisfy its constraints, and no suggested move violates them.
        """
        self.require_probabilities()
        validate_threshold(threshold)
        all_documents, all_constraints = validate_batch(documents, constraints)
        self._require_language(all_documents)
        all_contexts = one_per_document(contexts, "contexts", "", len(all_documents))
        jobs = zip(all_documents, all_constraints, all_contexts, strict=True)
        return self.map(lambda job: self.check_validated(*job, threshold=threshold), jobs)

    def check_validated(
        self,
        document: list[str],
        constraints: Constraints,
        context: str,
        threshold: float | None = None,
    ) -> Checked:
        """Run `check` on one document whose types, size and language are already validated.

        Its current order must satisfy the constraints. With fewer than two units, coherence is 1.
        """
        if len(document) < 2:
            return Checked(1.0, [], [])
        constraints.check_current_order(len(document), "a document")
        candidates = self.move_candidates(document, constraints, context)
        config = CheckConfig(**self.card.get("check", {}))
        if self.rereader:
            candidates = candidates.reread(self.rereader, config.reranked)
        weights = getattr(config, candidates.stage)
        if threshold is not None:
            weights = weights.model_copy(update={"threshold": threshold})
        truncated = self.scorer.truncated(normalize_units(document))
        coherence, moves = candidates.suggest(weights, document)
        return Checked(coherence, moves, truncated)

    def move_candidates(
        self, document: list[str], constraints: Constraints | None = None, context: str = ""
    ) -> MoveCandidates:
        """Score a document, and return the best single-unit moves that the constraints allow.

        Each comes with its gains over the current order. No weights or threshold are applied yet.
        """
        terms = self._terms(document, constraints or Constraints(), keep_duplicates_in_order=False)
        return MoveCandidates.from_terms(normalize_units(document), terms, self.reranker, context)

    def insert(self, sentences: Document, new: str) -> Insertion:
        """Find the best place for the sentence `new`, while `sentences` stay in their order."""
        require_text(new, "The new sentence")
        document = validate_document(sentences, 1)
        return self.insert_among([Passage("1", "document 1", document)], new)

    def insert_among(self, passages: Sequence[Passage], new: str) -> Insertion:
        """Find the best place for `new` in several passages, each with a gap at both its ends."""
        self.require_probabilities()
        units = [unit for passage in passages for unit in passage.sentences]
        self._require_language([validate_document([*units, new], 1)])
        draft = Draft.from_passages(passages, new)
        terms = self._terms(draft.units, Constraints(), keep_duplicates_in_order=False)
        truncated = self.scorer.truncated(draft.units)
        return draft.insert(terms, truncated, self.reranker, self.rereader)

    def map(self, function: Callable[[Job], Answer], jobs: Iterable[Job]) -> Iterator[Answer]:
        """Apply `function` to each job, on as many threads as this model can use."""
        return map_documents(function, jobs, self.reranker, self.rereader)

    def require_probabilities(self) -> None:
        """Raise an error unless the model is calibrated, as confidence, check and insert need."""
        if "calibration" not in self.card:
            raise InputError("This model has no calibrated probabilities. Use a set model.")

    def _require_language(self, documents: list[list[str]]) -> None:
        """Raise an error if a document is clearly in a language that the model does not know."""
        for number, document in enumerate(documents, 1):
            require_language(document, f"document {number}", self.languages)

    def _terms(
        self, document: list[str], constraints: Constraints, keep_duplicates_in_order: bool = True
    ) -> dict[str, np.ndarray]:
        """Score one document, and return its objective in the numbering of the input."""
        canonical = CanonicalDocument.from_input(document, constraints)
        scores = self._scores([canonical.sentences])[0]
        terms = build_objective(
            canonical.sentences, scores, canonical.constraints, keep_duplicates_in_order
        )
        return canonical.to_input_numbering(terms)

    def _order(
        self, documents: list[list[str]], constraints: list[Constraints], time_limit: TimeLimit
    ) -> Iterator[Ordered]:
        """Score and order one batch of validated documents."""
        batch = list(map(CanonicalDocument.from_input, documents, constraints))
        batch_scores = self._scores([canonical.sentences for canonical in batch])
        objectives = [
            build_objective(canonical.sentences, scores, canonical.constraints)
            for canonical, scores in zip(batch, batch_scores, strict=True)
        ]
        reranker = self.reranker
        # Without a reranker, the whole batch is decoded at once.
        decoded = {} if reranker else decode_batch(objectives, time_limit)
        is_sequential = len(documents) == 1 or bool(self.rereader)

        def finish(index: int) -> Ordered:
            sentences = batch[index].sentences
            input_indices = batch[index].input_indices
            terms: Terms = objectives[index]
            if reranker:
                terms = reranker.add_link_scores(sentences, terms, use_threads=is_sequential)
                seconds = seconds_for(len(sentences), time_limit)
                if self.rereader:
                    shortlist = self.rereader.shortlist(reranker, sentences, terms, seconds)
                else:
                    shortlist = reranker.shortlist(sentences, terms, seconds)
                best = shortlist.choose_order(reranker.settings)
                reranked = (shortlist, reranker.settings)
            else:
                best = decoded[index]
                reranked = None
            truncated = self.scorer.truncated(sentences) if len(sentences) > 1 else []
            order = [input_indices[unit] for unit in best.order]
            return Ordered(
                order=order,
                sentences=[documents[index][i] for i in order],
                optimal=best.optimal,
                truncated=sorted(input_indices[unit] for unit in truncated),
                _terms=terms if "calibration" in self.card else None,
                _units=input_indices,
                timed_out=best.timed_out,
                _reranked=reranked,
            )

        return self.map(finish, range(len(documents)))

    def _scores(self, documents: list[list[str]]) -> list[dict[str, np.ndarray]]:
        """Return the scorer's raw output for each document, unbatched if that is more accurate."""
        if self.scorer.is_more_accurate_unbatched:
            return [score_and_validate(self.scorer, [document])[0] for document in documents]
        return score_and_validate(self.scorer, documents)


def strip_revision(name: str) -> str:
    """Return a pretrained model's name without its `@revision`."""
    return name.partition("@")[0]
