"""The phrase model: it lists a text's best phrases, and a language model chooses the title."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sentorder.decoding.best_selections import best_selections
from sentorder.decoding.result import Result
from sentorder.generation.graphs import TextGraph
from sentorder.generation.titles.phrasing import BROKEN, FEATURES, Phrasing, dangles, phrasing_of
from sentorder.generation.titles.prose import capitalised, readable
from sentorder.generation.titles.selection import Selector
from sentorder.reranking.language.model import LanguageModel
from sentorder.support.storage import FileFormat

PHRASE_MODEL = FileFormat("phrase model", 1)
PHRASES_FILE = "phrases.json"
CANDIDATES, CONTEXT_TOKENS, TIME_LIMIT = 48, 128, 10.0


class Candidate(NamedTuple):
    text: str
    result: Result
    likelihood: float = 0.0  # the language model's, as a log
    breaks: int = 0  # the places that keep it from reading as a phrase

    @property
    def features(self) -> list[float]:
        return [self.result.score, self.likelihood, len(self.result.order)]


@dataclass
class Phraser:
    selector: Selector
    default_length: int
    weights: dict[str, float]  # of phrasing.FEATURES
    choice: list[float] = field(default_factory=lambda: [1.0, 0.0, 0.0])  # of Candidate.features

    @property
    def lengths(self) -> range:
        """A phrase reads best if it may end where it ends."""
        slack = 1 + self.default_length // 5
        return range(max(1, self.default_length - slack), self.default_length + slack + 1)

    def phrasing(self, text: str) -> Phrasing:
        return phrasing_of(readable(text), self.selector)

    def graph(self, phrasing: Phrasing) -> TextGraph:
        return phrasing.graph(np.array([self.weights[name] for name in FEATURES]))

    def title(self, text: str, length: int | None, reader: LanguageModel | None) -> Candidate:
        lengths = [length] if length else self.lengths if reader else [self.default_length]
        listed = candidates(graph := self.graph(self.phrasing(text)), lengths)
        for shorter in () if length else range(lengths[0] - 1, 0, -1):
            if listed[0].breaks:
                listed = candidates(graph, [shorter])
        return self.choose(judged(listed, text, reader) if reader else listed)

    def choose(self, listed: list[Candidate]) -> Candidate:
        """A title other than the graph's best of its length is proved best under nothing."""
        chosen = max(listed, key=lambda candidate: np.dot(candidate.features, self.choice))
        path, score = chosen.result.order, chosen.result.score
        if any(len(c.result.order) == len(path) and c.result.score > score for c in listed):
            return chosen._replace(result=Result(path, score, optimal=False))
        return chosen

    def save(self, folder: Path, card: dict[str, Any]) -> None:
        content = vars(self) | {"selector": vars(self.selector)}
        PHRASE_MODEL.write_json(folder / PHRASES_FILE, {"card": card, "model": content})

    @classmethod
    def load(cls, folder: Path) -> "Phraser":
        content = PHRASE_MODEL.read_json(folder / PHRASES_FILE)["model"]
        return cls(**content | {"selector": Selector(**content["selector"])})


def candidates(graph: TextGraph, lengths: Sequence[int]) -> list[Candidate]:
    """Return the best paths of each length, with distinct texts and as few breaks as may be."""
    found: dict[str, Candidate] = {}
    count = CANDIDATES // len(lengths)
    for k in sorted({min(length, graph.longest) for length in lengths}):
        for result in best_selections(k=k, count=count, time_limit=TIME_LIMIT, **graph.weights):
            text = capitalised(graph.text(result.order))
            path = result.order
            joints = (
                graph.first[path[0]],
                *graph.transition[path[:-1], path[1:]],
                graph.last[path[-1]],
            )
            breaks = sum(int(joint < BROKEN / 2) for joint in joints) + dangles(text)
            found.setdefault(text, Candidate(text, result, breaks=breaks))
    fewest = min(candidate.breaks for candidate in found.values())
    return [candidate for candidate in found.values() if candidate.breaks == fewest]


def judged(listed: list[Candidate], text: str, reader: LanguageModel) -> list[Candidate]:
    """Add how likely each is as the title of the text's opening."""
    opening = " ".join(text.split()[:CONTEXT_TOKENS])
    pieces = [f"Text: {opening}", "\n\nTitle:", *(f" {c.text}\n" for c in listed)]
    context, cue, *titles = reader.token_ids(pieces)
    room = reader.longest - len(cue) - max(map(len, titles))
    if len(listed) < 2 or room < 1:
        return listed
    prompt = [*context[: min(CONTEXT_TOKENS, room)], *cue]
    likelihoods = reader.log_likelihoods([[*prompt, *title] for title in titles])
    relative = (likelihoods - likelihoods.max()).tolist()
    return [c._replace(likelihood=value) for c, value in zip(listed, relative, strict=True)]
