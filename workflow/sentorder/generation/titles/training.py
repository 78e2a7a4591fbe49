"""The train stage of titles. Mixing weights are fitted on sections that the model has not seen."""

import logging
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from statistics import fmean

from sentorder.corpora.records import Source, read_sources
from sentorder.decoding.select import select
from sentorder.generation.rouge import rouge
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import Mix, Scores, TitleModel
from sentorder.generation.words import content_words
from sentorder.support.errors import InputError

FOLDS = 4
HELD_OUT_SECTIONS = 400
# The weights hardly depend on unlikely words or long titles, and these keep the search short.
TUNING_VERTICES, TUNING_LENGTH = 30, 6
GRID = [Mix(*w) for w in product((0.1, 0.2, 0.35, 0.6), (0.05, 0.15, 0.4), (0.0, 0.4, 0.8))]

Examples = Sequence[tuple[Source, Body]]

log = logging.getLogger(__name__)


def train(out: Path, sections: Path) -> None:
    sources = read_sources(sections)
    examples = [(source, Body(source.texts[0])) for source in sources]
    examples = [(source, body) for source, body in examples if body.stems]
    held_out = list(held_out_scores(examples))
    quality = {mix: fmean(title_quality(*case, mix) for case in held_out) for mix in GRID}
    model = fit(examples)
    model.mix = max(GRID, key=quality.__getitem__)
    log.info(
        "%s gives a mean ROUGE-2 and -L of %.4f on held-out sections", model.mix, quality[model.mix]
    )
    card = {"sections": len(examples), "held_out": len(held_out), "rouge": quality[model.mix]}
    model.save(out, card)


def fit(examples: Examples) -> TitleModel:
    return TitleModel.fit(
        [body for _, body in examples],
        [source.references[0] for source, _ in examples],
        [source.group for source, _ in examples],
    )


def folds(examples: Examples) -> Iterator[tuple[Examples, Examples]]:
    """Yield sections to fit on, and sections of other files, until enough have been held out."""
    groups = list(dict.fromkeys(source.group for source, _ in examples))
    if len(groups) < 2:
        raise InputError("Titles need training sections from at least two files. Add more files.")
    wanted = HELD_OUT_SECTIONS
    for fold in (set(groups[start::FOLDS]) for start in range(FOLDS)):
        if unseen := [example for example in examples if example[0].group in fold][:wanted]:
            wanted -= len(unseen)
            yield [example for example in examples if example[0].group not in fold], unseen


def held_out_scores(examples: Examples) -> Iterator[tuple[Scores, str]]:
    for seen, unseen in folds(examples):
        model = fit(seen)
        for source, body in unseen:
            yield model.scores(body, TUNING_VERTICES), source.references[0]


def title_quality(scores: Scores, title: str, mix: Mix) -> float:
    graph = scores.graph(mix)
    k = min(max(1, len(content_words(title))), graph.longest, TUNING_LENGTH)
    return quality_of(graph.text(select(k=k, **graph.weights).order), title)


def quality_of(text: str, title: str) -> float:
    overlap = rouge(text, [title])
    # ROUGE-L alone hardly minds a heap of the right words.
    return (overlap["rouge_2"] + overlap["rouge_l"]) / 2
