"""The train stage of the title model: fit it, and tune its mixing weights by cross-validation."""

import logging
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

from sentorder.corpora.sources import Source, read_sources
from sentorder.decoding.select import select
from sentorder.generation.rouge import rouge
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import MixingWeights, TitleModel, WordScores
from sentorder.generation.words import content_words
from sentorder.support.errors import InputError

FOLD_COUNT = 4
MAX_HELD_OUT_SECTIONS = 400
# The weights hardly depend on unlikely words or long titles, so these limits keep the search short.
MAX_TUNING_VERTICES = 30
MAX_TUNING_LENGTH = 6
MIXING_GRID = [
    MixingWeights(word, tag, link)
    for word, tag, link in product((0.1, 0.2, 0.35, 0.6), (0.05, 0.15, 0.4), (0.0, 0.4, 0.8))
]

Examples = Sequence[tuple[Source, Body]]  # sections, each with the statistics of its text

log = logging.getLogger(__name__)


def train(out: Path, sections_file: Path) -> None:
    """Fit a title model on the sections that have a content word, and save it to `out`.

    Its mixing weights are those in MIXING_GRID with the best cross-validated `title_rouge`.
    """
    examples = [(source, Body(source.texts[0])) for source in read_sources(sections_file)]
    examples = [(source, body) for source, body in examples if body.stems]
    held_out = list(held_out_scores(examples))
    mean_rouge = {}
    for mix in MIXING_GRID:
        mean_rouge[mix] = fmean(
            decoded_title_rouge(scores, reference, mix) for scores, reference in held_out
        )
    model = fit_title_model(examples)
    model.mix = max(MIXING_GRID, key=mean_rouge.__getitem__)
    best_rouge = mean_rouge[model.mix]
    log.info("The mean of ROUGE-2 and ROUGE-L on held-out sections is %.4f.", best_rouge)
    model.save(out, {"sections": len(examples), "held_out": len(held_out), "rouge": best_rouge})


def fit_title_model(examples: Examples) -> TitleModel:
    """Return a title model fitted on the examples, with the default mixing weights."""
    return TitleModel.fit(
        bodies=[body for _, body in examples],
        titles=[source.references[0] for source, _ in examples],
        groups=[source.group for source, _ in examples],
    )


def cross_validation_folds(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Yield pairs of training and held-out examples, which never come from the same file.

    At most MAX_HELD_OUT_SECTIONS are held out over all folds.
    """
    groups = list(dict.fromkeys(source.group for source, _ in examples))
    if len(groups) < 2:
        raise InputError("Titles need training sections from at least two files. Add more files.")
    remaining = MAX_HELD_OUT_SECTIONS
    for fold in range(FOLD_COUNT):
        fold_groups = set(groups[fold::FOLD_COUNT])
        held_out = [(source, body) for source, body in examples if source.group in fold_groups]
        held_out = held_out[:remaining]
        if not held_out:
            continue
        remaining -= len(held_out)
        training = [(source, body) for source, body in examples if source.group not in fold_groups]
        yield training, held_out


def held_out_scores(examples: Examples) -> Iterator[tuple[WordScores, str]]:
    """Yield each held-out section's scores from a model fitted without it, and its title."""
    for training, held_out in cross_validation_folds(examples):
        model = fit_title_model(training)
        for source, body in held_out:
            yield model.scores(body, MAX_TUNING_VERTICES), source.references[0]


def decoded_title_rouge(scores: WordScores, reference: str, mix: MixingWeights) -> float:
    """Return the `title_rouge` of the best path under `mix`.

    The path has as many content words as the reference, up to MAX_TUNING_LENGTH.
    """
    graph = scores.graph(mix)
    k = min(max(1, len(content_words(reference))), graph.max_length, MAX_TUNING_LENGTH)
    result = select(k=k, **graph.weights)
    return title_rouge(graph.path_text(result.order), reference)


def title_rouge(text: str, reference: str) -> float:
    """Return the mean of ROUGE-2 and ROUGE-L against a reference title.

    ROUGE-L alone would hardly penalize the right words in a meaningless order.
    """
    scores = rouge(text, [reference])
    return (scores["rouge_2"] + scores["rouge_l"]) / 2
