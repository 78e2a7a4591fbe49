"""Find the best place for a new unit among units that stay in order, and say if it belongs."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

import numpy as np
from scipy.special import softmax

from sentorder.decoding.moves import order_after_move, score_orders
from sentorder.decoding.result import Result
from sentorder.inputs.passages import Passage
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.reranker import Reranker
from sentorder.reranking.thorough import Rereader, revise
from sentorder.scoring.scorers import Terms
from sentorder.text.labels import normalize_units

# Gaps that score within this margin of a passage's best are reranked. There are few gaps, so it can
# be wide. On dev data, a margin of 2 drops the right gap in 3% of cases, and 4 in 0.3%.
MIN_GAP_MARGIN = 4.0
MAX_PASSAGES_RERANKED = 6
# The neighbors that are read with the new unit, to decide whether it belongs.
MAX_UNITS_BEFORE = 3
MAX_UNITS_AFTER = 2
# The gain in log likelihood, in nats, above which a unit belongs. On dev data, 1% of a passage's
# own units gain less, and 70% of the units from another passage do.
MIN_BELONGING_GAIN = 6.0


class Gap(NamedTuple):
    """A place where the new unit could go."""

    passage: int  # the index of the passage
    position: int  # the index that the new unit would have in that passage
    probability: float = 0.0


@dataclass(frozen=True)
class Insertion:
    """The result of `Orderer.insert`: where the new unit goes, and how likely each place is."""

    position: int  # the new unit's index after insertion, among the units of all passages
    probabilities: list[float]  # of each position, assuming that the unit belongs somewhere
    sentences: list[str]  # all the units, including the new one
    truncated: list[int]  # indices into `sentences` of those that the model read only in part
    belongs: bool | None  # None if there is no language model, or it cannot tell
    # Most likely first. The end of a passage and the start of the next are two gaps, although they
    # have the same position.
    gaps: list[Gap]


@dataclass(frozen=True)
class Draft:
    """Passages and a new unit, flattened into one document for the scorer."""

    passages: Sequence[Passage]
    new_unit: str
    # The scorer's input: the units without their labels, the headings if there are several
    # sections, and the new unit last.
    units: list[str]
    starts: list[int]  # the index in `units` at which each passage starts

    @classmethod
    def from_passages(cls, passages: Sequence[Passage], new_unit: str) -> "Draft":
        """Flatten the passages, and append the new unit."""
        units: list[str] = []
        starts = []
        has_sections = len({passage.section for passage in passages}) > 1
        for section, section_passages in groupby(passages, lambda passage: passage.section):
            if section and has_sections:
                units.append(section)
            for passage in section_passages:
                starts.append(len(units))
                units += normalize_units(passage.sentences)
        # Labels are stripped from the passages separately. Next to a new unit with no number, the
        # numbers of the other units would look like text.
        units.append(normalize_units([*passages[-1].sentences, new_unit])[-1])
        return cls(passages, new_unit, units, starts)

    def unit_indices(self, passage: int) -> range:
        """Return the indices in `units` of one passage's units."""
        start = self.starts[passage]
        return range(start, start + len(self.passages[passage].sentences))

    def passage_with_new_unit(self, passage: int) -> list[str]:
        """Return the texts of one passage's units, followed by the new unit."""
        return [self.units[i] for i in self.unit_indices(passage)] + [self.units[-1]]

    def gap_index(self, gap: Gap) -> int:
        """Return the index in `units` that the new unit would have in this gap."""
        return self.starts[gap.passage] + gap.position

    def allowed_gaps(self) -> list[Gap]:
        """Return every gap, except before a fixed first unit or after a fixed last unit."""
        gaps = []
        for index, passage in enumerate(self.passages):
            first = int(passage.first_stays)
            last = max(len(passage.sentences) - passage.last_stays, first)
            gaps += [Gap(index, position) for position in range(first, last + 1)]
        return gaps

    def insert(
        self,
        terms: Terms,
        truncated: list[int],
        reranker: Reranker | None,
        rereader: Rereader | None = None,
    ) -> Insertion:
        """Return the `Insertion` of the new unit in its most likely gap. The draft is unchanged.

        `terms` and `truncated` are indexed like `units`. Only a reranker can judge whether the unit
        belongs.
        """
        gaps = self.score_gaps(terms, reranker)
        if rereader:
            gaps = self.reread_gaps(gaps, rereader)
        gaps.sort(key=lambda gap: -gap.probability)
        best_gap = gaps[0]
        sizes = [len(passage.sentences) for passage in self.passages]

        def overall_position(gap: Gap) -> int:
            return sum(sizes[: gap.passage]) + gap.position

        probabilities = [0.0] * (sum(sizes) + 1)
        for gap in gaps:
            probabilities[overall_position(gap)] += gap.probability
        position = overall_position(best_gap)
        sentences = [unit for passage in self.passages for unit in passage.sentences]
        sentences.insert(position, self.new_unit)

        # The index in `units` of each of the sentences.
        indices = [i for passage in range(len(sizes)) for i in self.unit_indices(passage)]
        indices.insert(position, len(self.units) - 1)
        truncated_sentences = [i for i, unit in enumerate(indices) if unit in truncated]

        belongs = None
        if reranker:
            belongs = belongs_at(self.gap_index(best_gap), self.units, reranker.model)
        return Insertion(position, probabilities, sentences, truncated_sentences, belongs, gaps)

    def score_gaps(self, terms: Terms, reranker: Reranker | None) -> list[Gap]:
        """Return the allowed gaps with their probabilities.

        The gaps that are reranked keep the total probability that the scorer gave them, and it is
        redistributed among them.
        """
        gaps = self.allowed_gaps()
        size = len(self.units)
        orders = (order_after_move(size, size - 1, self.gap_index(gap)) for gap in gaps)
        results = score_orders(orders, terms)
        scores = {gap: result.score for gap, result in zip(gaps, results, strict=True)}
        probabilities = dict(zip(gaps, softmax(list(scores.values())).tolist(), strict=True))
        gap_log_odds = self.rerank_gaps(scores, reranker) if reranker else {}
        if gap_log_odds:
            total = sum(probabilities[gap] for gap in gap_log_odds)
            shares = total * softmax(list(gap_log_odds.values()))
            probabilities.update(zip(gap_log_odds, shares.tolist(), strict=True))
        return [gap._replace(probability=probabilities[gap]) for gap in gaps]

    def rerank_gaps(self, scores: dict[Gap, float], reranker: Reranker) -> dict[Gap, float]:
        """Return the reranker's log odds for the best gaps of the best passages.

        The result is empty if the language model cannot read the passage that the scorer prefers,
        since it then has no grounds to overrule the scorer.
        """
        ranked_gaps = sorted(scores, key=lambda gap: -scores[gap])
        ranked_passages = list(dict.fromkeys(gap.passage for gap in ranked_gaps))
        margin = max(reranker.settings.margin, MIN_GAP_MARGIN)
        reranker = reranker.with_shortlist_limits(len(ranked_gaps), margin)

        def rerank(passage: int) -> dict[Gap, float]:
            passage_scores = {gap: scores[gap] for gap in ranked_gaps if gap.passage == passage}
            return self.rerank_passage(passage, passage_scores, reranker)

        by_passage = list(reranker.map(rerank, ranked_passages[:MAX_PASSAGES_RERANKED]))
        if not by_passage[0]:
            return {}
        return {gap: odds for passage_odds in by_passage for gap, odds in passage_odds.items()}

    def rerank_passage(
        self, passage: int, scores: dict[Gap, float], reranker: Reranker
    ) -> dict[Gap, float]:
        """Return the log odds of one passage's best gaps. `scores` lists its gaps, best first.

        The language model reads the passage after its context, with the new unit in each gap. The
        log odds are relative to the passage without the new unit, so passages can be compared. The
        result is empty if the passage is empty, or too long to read.
        """
        units = self.passage_with_new_unit(passage)
        text = reranker.tokenize_if_rerankable(units, self.passages[passage].context)
        if not text:
            return {}
        size = len(units)
        candidates = (
            Result(order_after_move(size, size - 1, gap.position), score, False)
            for gap, score in scores.items()
        )
        without_new_unit = Result(list(range(size - 1)), 0.0, False)
        results = [*reranker.take_within_budget(candidates, text), without_new_unit]
        *gap_log_odds, baseline = reranker.score_candidates(text, results).log_odds(
            reranker.settings
        )
        return {gap: odds - baseline for gap, odds in zip(scores, gap_log_odds, strict=False)}

    def reread_gaps(self, gaps: list[Gap], rereader: Rereader) -> list[Gap]:
        """Return the gaps, after the larger language model has reread the most likely ones.

        Each is compared with its passage without the new unit, so passages can be compared.
        """
        with np.errstate(divide="ignore"):
            log_odds = np.log([gap.probability for gap in gaps])
        contenders = sorted(rereader.contenders(log_odds))  # so that they are grouped by passage
        if len(contenders) < 2:
            return gaps
        gains = []
        for passage, group in groupby((gaps[i] for i in contenders), lambda gap: gap.passage):
            units = self.passage_with_new_unit(passage)
            new_index = len(units) - 1
            orders = [order_after_move(len(units), new_index, gap.position) for gap in group]
            context = self.passages[passage].context
            comparison = rereader.compare(units, list(range(new_index)), orders, context)
            gains.append(comparison.gains(rereader.settings))
        revised = revise(log_odds, contenders, np.concatenate(gains), rereader.settings)
        probabilities = softmax(revised).tolist()
        return [gap._replace(probability=p) for gap, p in zip(gaps, probabilities, strict=True)]


def belongs_at(position: int, units: Sequence[str], model: LanguageModel) -> bool | None:
    """Return whether the last of `units` belongs at `position` among the others.

    It does if it and its neighbors there are clearly more likely as one text than separately. The
    answer is None if it has no neighbors, or if they are too long for the model.
    """
    *others, new_unit = units
    before = others[max(position - MAX_UNITS_BEFORE, 0) : position]
    after = others[position : position + MAX_UNITS_AFTER]
    neighbor_count = len(before) + len(after)
    if not neighbor_count:
        return None
    text = model.tokenize_document([*before, *after, new_unit])
    new_index = neighbor_count
    sequences = [
        text.tokens_in_order(order_after_move(neighbor_count + 1, new_index, len(before))),
        text.tokens_in_order(range(neighbor_count)),
        text.tokens_in_order([new_index]),
    ]
    if len(sequences[0]) > model.max_text_tokens:
        return None
    together, neighbors_alone, new_unit_alone = model.log_likelihoods(sequences)
    return bool(together - neighbors_alone - new_unit_alone > MIN_BELONGING_GAIN)
