"""The titles and summaries that the commands write, for each source of a split."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.corpora.records import Source, read_sources
from sentorder.decoding.stopping import each_in_threads
from sentorder.evaluation.paths import WRITTEN
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.writing import write_summary
from sentorder.generation.titles.phraser import Phraser
from sentorder.generation.words import content_words
from sentorder.orderer.orderer import Orderer
from sentorder.reranking.language.loading import load_language_model
from sentorder.reranking.settings import RerankSettings
from sentorder.support.progress import tracked
from sentorder.text.sentences import split_sentences


def write_titles(
    out: Path, sections: Path, model: Path, settings: RerankSettings, max_k: int | None
) -> None:
    phraser, sources = Phraser.load(model), read_sources(sections)
    reader = load_language_model(settings.language_model, settings.precision)

    def titles(source: Source) -> dict[str, str]:
        text, k = source.texts[0], max(1, len(content_words(source.references[0])))
        k = min(k, max_k or k)
        return {
            "composed": phraser.title(text, k, None).text,
            "reranked": phraser.title(text, k, reader).text,
            "reranked_default_length": phraser.title(text, None, reader).text,
        }

    store(out, sources, each_in_threads(titles, sources, reader.threads))


def write_summaries(
    out: Path, clusters: Path, model: Path, ordering_model: Path, settings: RerankSettings
) -> None:
    weights, sources = SummaryModel.load(model), read_sources(clusters)
    orderer = Orderer.load(ordering_model, settings.precision, rerank=settings.language_model)

    def summaries(source: Source) -> dict[str, str]:
        given = list(map(split_sentences, source.texts)), weights, orderer.scorer, None
        return {
            "composed": " ".join(write_summary(*given).sentences),
            "reranked": " ".join(write_summary(*given, orderer.reranker).sentences),
        }

    store(out, sources, orderer.map(summaries, sources))


def store(out: Path, sources: list[Source], written: Iterable[dict[str, Any]]) -> None:
    ids = (source.id for source in sources)
    texts = dict(zip(ids, tracked(written, "Writing", len(sources), "texts"), strict=True))
    WRITTEN.write_json(out / "written.json", {"texts": texts})
