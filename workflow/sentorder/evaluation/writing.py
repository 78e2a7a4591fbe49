"""The stages that write the titles or summaries of a split, as `title` and `summarize` would."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from sentorder.corpora.sources import Source, read_sources
from sentorder.decoding.stopping import map_in_threads
from sentorder.evaluation.selection_formats import WRITTEN_TEXTS
from sentorder.generation.summaries.model import SummaryModel
from sentorder.generation.summaries.writing import write_summary
from sentorder.generation.titles.phrase_model import PhraseModel
from sentorder.generation.words import content_words
from sentorder.orderer.orderer import Orderer
from sentorder.reranking.language import load_language_model
from sentorder.reranking.settings import RerankSettings
from sentorder.support.progress import track_progress
from sentorder.text.sentences import split_sentences


def write_titles(
    out: Path, sections_file: Path, model_folder: Path, settings: RerankSettings, max_k: int | None
) -> None:
    """Title each section with a phrase model, and write `written.json`.

    "composed" (no language model) and "reranked" have the length of the reference title, up to
    `max_k`. "reranked_default_length" does not use the reference.
    """
    model = PhraseModel.load(model_folder)
    sources = read_sources(sections_file)
    language_model = load_language_model(settings.language_model, settings.precision)

    def titles_by_method(source: Source) -> dict[str, str]:
        text = source.texts[0]
        k = max(1, len(content_words(source.references[0])))
        if max_k:
            k = min(k, max_k)
        return {
            "composed": model.best_title(text, k, None).text,
            "reranked": model.best_title(text, k, language_model).text,
            "reranked_default_length": model.best_title(text, None, language_model).text,
        }

    save_texts(out, sources, map_in_threads(titles_by_method, sources, language_model.threads))


def write_summaries(
    out: Path,
    clusters_file: Path,
    model_folder: Path,
    ordering_model: Path,
    settings: RerankSettings,
) -> None:
    """Summarize each cluster without and with the language model, and write `written.json`.

    The two methods are stored as "composed" and "reranked".
    """
    model = SummaryModel.load(model_folder)
    sources = read_sources(clusters_file)
    orderer = Orderer.load(ordering_model, settings.precision, rerank=settings.language_model)

    def summaries_by_method(source: Source) -> dict[str, str]:
        documents = [split_sentences(text) for text in source.texts]
        plain_summary = write_summary(documents, model, orderer.scorer, None)
        reranked_summary = write_summary(documents, model, orderer.scorer, None, orderer.reranker)
        return {
            "composed": " ".join(plain_summary.sentences),
            "reranked": " ".join(reranked_summary.sentences),
        }

    save_texts(out, sources, orderer.map(summaries_by_method, sources))


def save_texts(out: Path, sources: list[Source], outputs: Iterable[dict[str, Any]]) -> None:
    """Collect each source's texts, with a progress bar, and write them by id to `written.json`."""
    outputs = track_progress(outputs, "Writing", len(sources), "texts")
    texts = {source.id: output for source, output in zip(sources, outputs, strict=True)}
    WRITTEN_TEXTS.write_json(out / "written.json", {"texts": texts})
