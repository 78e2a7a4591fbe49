"""The phrase model: list the best phrases of a text, and let a language model choose the title."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from sentorder.decoding.best_selections import best_selections
from sentorder.decoding.result import Result
from sentorder.generation.graphs import TextGraph
from sentorder.generation.titles.chunking import ends_in_open_clause
from sentorder.generation.titles.phrase_graph import (
    BREAK_WEIGHT,
    FEATURE_NAMES,
    FeatureGraph,
    build_feature_graph,
)
from sentorder.generation.titles.prose import capitalize_title, prose_or_original
from sentorder.generation.titles.selection import StemSelector
from sentorder.reranking.language.model import LanguageModel
from sentorder.support.storage import FileFormat

PHRASE_MODEL = FileFormat("phrase model", 1)
PHRASES_FILE = "phrases.json"
MAX_TITLE_CANDIDATES = 48  # over all lengths
MAX_EXCERPT_TOKENS = 128  # of the text, in the language model's prompt
TIME_LIMIT_SECONDS = 10.0


class Candidate(NamedTuple):
    """A possible title, with its path in the phrase graph."""

    text: str
    result: Result
    log_likelihood: float = 0.0  # under the language model, relative to the likeliest candidate
    breaks: int = 0  # the number of places where it is not a well-formed phrase

    @property
    def features(self) -> list[float]:
        """The features for the final choice: path score, log likelihood and length."""
        return [self.result.score, self.log_likelihood, len(self.result.order)]


@dataclass
class PhraseModel:
    """A model that titles a text by shortening one of its sentences."""

    selector: StemSelector
    default_length: int  # the median number of content words in a training title
    weights: dict[str, float]  # for each of FEATURE_NAMES
    # The weights of Candidate.features. The default chooses by the path score alone.
    choice: list[float] = field(default_factory=lambda: [1.0, 0.0, 0.0])

    @property
    def candidate_lengths(self) -> range:
        """The lengths to try: a range around the default, so that a phrase can end naturally."""
        slack = 1 + self.default_length // 5
        return range(max(1, self.default_length - slack), self.default_length + slack + 1)

    def feature_graph(self, text: str) -> FeatureGraph:
        """Return the unweighted phrase graph of a text's prose."""
        return build_feature_graph(prose_or_original(text), self.selector)

    def apply_weights(self, feature_graph: FeatureGraph) -> TextGraph:
        """Return the graph that this model's weights make of a feature graph."""
        weights = np.array([self.weights[name] for name in FEATURE_NAMES])
        return feature_graph.to_text_graph(weights)

    def best_title(
        self, text: str, length: int | None, language_model: LanguageModel | None
    ) -> Candidate:
        """Return the best title for a text, reranked by the language model if there is one.

        With no `length`, the default length is used, or `candidate_lengths` with a language model.
        Shorter titles are then tried for as long as no candidate is a well-formed phrase.
        """
        lengths: Sequence[int]
        if length:
            lengths = [length]
        elif language_model:
            lengths = self.candidate_lengths
        else:
            lengths = [self.default_length]
        graph = self.apply_weights(self.feature_graph(text))
        candidates = list_candidates(graph, lengths)
        if not length:
            for shorter_length in range(lengths[0] - 1, 0, -1):
                if not candidates[0].breaks:
                    break
                candidates = list_candidates(graph, [shorter_length])
        if language_model:
            candidates = add_log_likelihoods(candidates, text, language_model)
        return self.choose_candidate(candidates)

    def choose_candidate(self, candidates: list[Candidate]) -> Candidate:
        """Return the candidate whose weighted features are highest.

        It is marked as not optimal if another of the same length has a higher path score.
        """
        best = max(candidates, key=lambda candidate: np.dot(candidate.features, self.choice))
        path = best.result.order
        score = best.result.score
        for other in candidates:
            if len(other.result.order) == len(path) and other.result.score > score:
                return best._replace(result=Result(path, score, optimal=False))
        return best

    def save(self, folder: Path, card: dict[str, Any]) -> None:
        """Write the model and its model card to PHRASES_FILE in a folder."""
        content = vars(self) | {"selector": vars(self.selector)}
        PHRASE_MODEL.write_json(folder / PHRASES_FILE, {"card": card, "model": content})

    @classmethod
    def load(cls, folder: Path) -> "PhraseModel":
        """Read the model that `save` wrote to a folder."""
        content = PHRASE_MODEL.read_json(folder / PHRASES_FILE)["model"]
        content["selector"] = StemSelector(**content["selector"])
        return cls(**content)


def list_candidates(graph: TextGraph, lengths: Sequence[int]) -> list[Candidate]:
    """Return the distinct titles that the best paths of each of the `lengths` spell out.

    Only those with the fewest breaks, or ill-formed places, are kept. Ending in an unfinished
    clause counts as one break.
    """
    by_text: dict[str, Candidate] = {}
    count = MAX_TITLE_CANDIDATES // len(lengths)
    for k in sorted({min(length, graph.max_length) for length in lengths}):
        results = best_selections(k=k, count=count, time_limit=TIME_LIMIT_SECONDS, **graph.weights)
        for result in results:
            text = capitalize_title(graph.path_text(result.order))
            breaks = count_breaks(graph, result.order)
            if ends_in_open_clause(text):
                breaks += 1
            by_text.setdefault(text, Candidate(text, result, breaks=breaks))
    fewest_breaks = min(candidate.breaks for candidate in by_text.values())
    return [candidate for candidate in by_text.values() if candidate.breaks == fewest_breaks]


def count_breaks(graph: TextGraph, path: list[int]) -> int:
    """Count how many of a path's start, edges and end have the `broken` feature."""
    scores = (graph.first[path[0]], *graph.transition[path[:-1], path[1:]], graph.last[path[-1]])
    # All other weights are small, so only a break gives a score this low.
    return sum(int(score < BREAK_WEIGHT / 2) for score in scores)


def add_log_likelihoods(
    candidates: list[Candidate], text: str, language_model: LanguageModel
) -> list[Candidate]:
    """Return the candidates with their log likelihood as the title of the text's beginning.

    The values are shifted so that the highest is 0. The candidates are returned unchanged if there
    is only one, or if no text would fit in the prompt.
    """
    excerpt = " ".join(text.split()[:MAX_EXCERPT_TOKENS])
    completions = [f" {candidate.text}\n" for candidate in candidates]
    pieces = [f"Text: {excerpt}", "\n\nTitle:", *completions]
    excerpt_ids, cue_ids, *title_ids = language_model.token_ids(pieces)
    available_tokens = language_model.max_text_tokens - len(cue_ids) - max(map(len, title_ids))
    if len(candidates) < 2 or available_tokens < 1:
        return candidates
    prompt = [*excerpt_ids[: min(MAX_EXCERPT_TOKENS, available_tokens)], *cue_ids]
    scores = language_model.log_likelihoods([[*prompt, *ids] for ids in title_ids])
    relative_scores = (scores - scores.max()).tolist()
    return [
        candidate._replace(log_likelihood=score)
        for candidate, score in zip(candidates, relative_scores, strict=True)
    ]
