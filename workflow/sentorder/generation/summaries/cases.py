"""The score stage of summaries: a graph for each test cluster, with its baselines and ceiling."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from sentorder.corpora.documents import canonical_order
from sentorder.corpora.records import Source, read_sources
from sentorder.decoding.best_order import best_order
from sentorder.generation.graphs import RESTORED, Case, write_cases
from sentorder.generation.rouge import rouge
from sentorder.generation.summaries.centrality import Sentences
from sentorder.generation.summaries.model import SummaryModel, transitions
from sentorder.scoring.loading import load_scorer
from sentorder.scoring.scorers import Scorer
from sentorder.text.sentences import split_sentences


def write_graphs(out: Path, clusters: Path, model: Path, ordering_model: Path) -> None:
    sources, summary_model = read_sources(clusters), SummaryModel.load(model)
    loaded = load_scorer(ordering_model)
    write_cases(out / "graphs.parquet", (case_of(s, summary_model, loaded) for s in sources))
    summaries = [split_sentences(summary) for source in sources for summary in source.references]
    orders = [restore(sentences, loaded) for sentences in summaries]
    RESTORED.write_json(out / "restored.json", {"orders": orders})


def case_of(cluster: Source, model: SummaryModel, scorer: Scorer) -> Case:
    sentences = Sentences.of_prose(cluster.texts)
    graph = model.graph(sentences, scorer)
    # Without a stop, a review's last words would run into the next sentence.
    graph = replace(graph, units=[f"{u}." if u[-1].isalnum() else u for u in graph.units])
    k = min(model.length, graph.longest)
    leads = [document[0] for document in sentences.documents]
    baselines = {
        "lead": " ".join(leads[: model.length]),
        "lead_of_each": " ".join(leads),
        "oracle": greedy_oracle(sentences.texts, cluster.references, k),
    }
    return Case(cluster.id, graph, k, k, cluster.references, baselines)


def greedy_oracle(sentences: Sequence[str], references: Sequence[str], k: int) -> str:
    """Insert, k times, the sentence that raises ROUGE-L most, at the place where it does."""
    chosen: list[int] = []
    for _ in range(k):
        longer = [
            [*chosen[:place], new, *chosen[place:]]
            for new in range(len(sentences))
            for place in range(len(chosen) + 1)
            if new not in chosen
        ]
        texts = {" ".join(sentences[i] for i in path): path for path in longer}
        chosen = texts[max(texts, key=lambda text: rouge(text, references)["rouge_l"])]
    return " ".join(sentences[i] for i in chosen)


def restore(sentences: Sequence[str], scorer: Scorer) -> list[int]:
    """Shuffle the sentences, order them by their transitions, and return their gold positions."""
    shuffled = canonical_order(sentences)
    order = best_order(adjacency=transitions([sentences[i] for i in shuffled], scorer)).order
    return [shuffled[i] for i in order]
