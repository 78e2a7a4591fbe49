"""Where a new unit belongs among others that stay as they are, and whether it does at all."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import NamedTuple

from scipy.special import softmax

from sentorder.decoding.result import Result
from sentorder.inputs.passages import Passage
from sentorder.mending.moves import moved, scored
from sentorder.reranking.language.model import LanguageModel
from sentorder.reranking.reranker import Reranker
from sentorder.scoring.scorers import Terms
from sentorder.text.labels import as_read

# Gaps are few, so they can afford a wide margin. On dev data, 2 loses the right gap in 3%, and 4
# in 0.3%.
GAP_MARGIN = 4.0
PASSAGES_READ = 6
UNITS_BEFORE, UNITS_AFTER = 3, 2
# In nats. A unit of the same text seldom gains under 7, and one on another subject mostly loses.
LEAST_GAIN = 3.0


class Gap(NamedTuple):
    passage: int  # its index
    position: int  # the index that the new unit would have in that passage
    probability: float = 0.0


@dataclass(frozen=True)
class Insertion:
    position: int  # the index of the new unit afterwards, among the units of all passages
    probabilities: list[float]  # of each position, if it belongs at all
    sentences: list[str]  # with the new one
    truncated: list[int]  # indices into those
    belongs: bool | None  # None where no language model can tell
    # Likeliest first. The end of a passage and the start of the next are two, at one position.
    gaps: list[Gap]


@dataclass(frozen=True)
class Draft:
    """Passages and a new unit, as the scorer reads them."""

    passages: Sequence[Passage]
    new: str
    units: list[str]  # with no labels, with the headings between, and with the new one last
    starts: list[int]  # of each passage among those

    @classmethod
    def of(cls, passages: Sequence[Passage], new: str) -> "Draft":
        units: list[str] = []
        starts = []
        has_sections = len({passage.section for passage in passages}) > 1
        for section, run in groupby(passages, lambda passage: passage.section):
            if section and has_sections:
                units.append(section)
            for passage in run:
                starts.append(len(units))
                units += as_read(passage.sentences)
        # The new unit has no number yet, which would make the others' look like text.
        units.append(as_read([*passages[-1].sentences, new])[-1])
        return cls(passages, new, units, starts)

    def units_of(self, passage: int) -> list[str]:
        """Return a passage's units, and then the new one."""
        start = self.starts[passage]
        return [*self.units[start : start + len(self.passages[passage].sentences)], self.units[-1]]

    def gaps(self) -> list[Gap]:
        """Return each place for the new unit, but for those beyond a unit that stays at an end."""
        found = []
        for index, passage in enumerate(self.passages):
            first = int(passage.first_stays)
            last = max(len(passage.sentences) - passage.last_stays, first)
            found += [Gap(index, position) for position in range(first, last + 1)]
        return found

    def insertion(self, terms: Terms, truncated: list[int], reranker: Reranker | None) -> Insertion:
        gaps = sorted(self.weighed_gaps(terms, reranker), key=lambda gap: -gap.probability)
        written = [unit for passage in self.passages for unit in passage.sentences]
        sizes = [len(passage.sentences) for passage in self.passages]
        probabilities = [0.0] * (len(written) + 1)
        for gap in gaps:
            probabilities[sum(sizes[: gap.passage]) + gap.position] += gap.probability
        best = gaps[0]
        position = sum(sizes[: best.passage]) + best.position
        written.insert(position, self.new)
        read = [
            start + i for start, size in zip(self.starts, sizes, strict=True) for i in range(size)
        ]
        read.insert(position, len(self.units) - 1)
        cut = [index for index, unit in enumerate(read) if unit in truncated]
        belongs = None
        if reranker:
            slot = self.starts[best.passage] + best.position
            belongs = belongs_at(slot, self.units, reranker.model)
        return Insertion(position, probabilities, written, cut, belongs, gaps)

    def weighed_gaps(self, terms: Terms, reranker: Reranker | None) -> list[Gap]:
        """Give each gap its chance. Those that the language model reads share out theirs anew."""
        gaps = self.gaps()
        new = len(self.units) - 1
        slots = (self.starts[gap.passage] + gap.position for gap in gaps)
        results = scored((moved(new + 1, new, slot) for slot in slots), terms)
        scores = {gap: result.score for gap, result in zip(gaps, results, strict=True)}
        chances = dict(zip(gaps, softmax(list(scores.values())).tolist(), strict=True))
        if reranker and (odds := self.reranked(scores, reranker)):
            shares = sum(map(chances.__getitem__, odds)) * softmax(list(odds.values()))
            chances.update(zip(odds, shares.tolist(), strict=True))
        return [gap._replace(probability=chances[gap]) for gap in gaps]

    def reranked(self, scores: dict[Gap, float], reranker: Reranker) -> dict[Gap, float]:
        """Return the log odds of the likeliest gaps of the likeliest passages."""
        ranked = sorted(scores, key=lambda gap: -scores[gap])
        likeliest = list(dict.fromkeys(gap.passage for gap in ranked))[:PASSAGES_READ]
        reranker = reranker.narrowed(len(ranked), max(reranker.settings.margin, GAP_MARGIN))

        def odds_in(passage: int) -> dict[Gap, float]:
            own = {gap: scores[gap] for gap in ranked if gap.passage == passage}
            return self.odds_in(passage, own, reranker)

        found = list(reranker.map(odds_in, likeliest))
        # A language model that cannot read the scorer's favourite cannot overrule it.
        return {gap: odds for each in found for gap, odds in each.items()} if found[0] else {}

    def odds_in(
        self, passage: int, scores: dict[Gap, float], reranker: Reranker
    ) -> dict[Gap, float]:
        """Read a passage after its heading, with the new unit in each of its best gaps.

        Each reading is set against that of the passage as it is, so passages can be compared.
        """
        units = self.units_of(passage)
        text = reranker.readable(units, self.passages[passage].context)
        if not text:
            return {}
        new = len(units) - 1
        ranked = (Result(moved(new + 1, new, g.position), s, False) for g, s in scores.items())
        unchanged = Result(list(range(new)), 0.0, False)
        shortlist = reranker.read_all(text, [*reranker.affordable(ranked, text), unchanged])
        *odds, baseline = shortlist.log_odds(reranker.settings)
        return {gap: each - baseline for gap, each in zip(scores, odds, strict=False)}


def belongs_at(gap: int, units: Sequence[str], model: LanguageModel) -> bool | None:
    """Say whether the last unit and its neighbours there are likelier together than apart."""
    before, after = units[:-1][max(gap - UNITS_BEFORE, 0) : gap], units[:-1][gap:][:UNITS_AFTER]
    if not (size := len(before) + len(after)):
        return None
    text = model.text_of([*before, *after, units[-1]])
    texts = list(map(text.in_order, (moved(size + 1, size, len(before)), range(size), [size])))
    if len(texts[0]) > model.longest:
        return None
    together, without, alone = model.log_likelihoods(texts)
    return bool(together - without - alone > LEAST_GAIN)
