"""The jobs of titles and summaries."""

from typing import Any

from sentorder.corpora.documents import SPLITS
from sentorder.pipeline.corpus_jobs import split_job
from sentorder.pipeline.job import Job, Output
from sentorder.pipeline.ordering_jobs import OrderingJobs
from sentorder.scoring.scorers import SCORERS
from sentorder.settings import (
    SectionSampling,
    Settings,
    SummariesDataset,
    SummaryGraphs,
    TitlesDataset,
)


def title_jobs(settings: Settings, name: str, dataset: TitlesDataset) -> tuple[Job, Job, Job]:
    function, sampling = (
        "sentorder.corpora.split_sources:split_sections",
        SectionSampling.part_of(dataset),
    )
    split = split_job(settings, name, function, ("train", "test"), sampling=sampling)
    train = Job(
        "train",
        f"train_{name}",
        "sentorder.generation.titles.training:train",
        {"sections": Output(split, "train.parquet")},
        settings.data / "models" / name,
        ("titles.json",),
        keep=True,
    )
    caps = {"max_vertices": dataset.max_vertices, "max_k": dataset.max_k}
    score = Job(
        "score",
        f"score_{name}",
        "sentorder.generation.titles.cases:write_graphs",
        {"sections": Output(split, "test.parquet"), "model": Output(train), **caps},
        settings.data / "scores" / name,
        ("graphs.parquet",),
        keep=True,
    )
    return split, train, score


def summary_jobs(
    settings: Settings, name: str, dataset: SummariesDataset, ordering: OrderingJobs
) -> tuple[Job, Job, Job]:
    split = split_job(settings, name, "sentorder.corpora.split_sources:split_clusters", SPLITS)
    scorer = SCORERS[dataset.scorer]
    ordering_model = Output(ordering.train(dataset.ordering_model, dataset.scorer))
    transitions = {"ordering_model": ordering_model, "scorer": scorer.model}
    train = Job(
        "train",
        f"train_{name}",
        "sentorder.generation.summaries.training:train",
        {"splits": Output(split), "settings": SummaryGraphs.part_of(dataset), **transitions},
        settings.data / "models" / name,
        ("summaries.json",),
        modules=(scorer.module,),
        keep=True,
        neural=True,
    )
    score = Job(
        "score",
        f"score_{name}",
        "sentorder.generation.summaries.cases:write_graphs",
        {"clusters": Output(split, "test.parquet"), "model": Output(train), **transitions},
        settings.data / "scores" / name,
        ("graphs.parquet", "restored.json"),
        modules=(scorer.module,),
        keep=True,
        neural=True,
    )
    return split, train, score


def for_report(
    settings: Settings, name: str, dataset: TitlesDataset | SummariesDataset, ordering: OrderingJobs
) -> dict[str, Any]:
    if isinstance(dataset, TitlesDataset):
        split, _, score = title_jobs(settings, name, dataset)
        published_as, models = None, ""
    else:
        split, _, score = summary_jobs(settings, name, dataset, ordering)
        encoder = getattr(settings.chosen.train, dataset.scorer).encoder
        published_as = dataset.published_as
        models = f" Transitions: {dataset.scorer} scorer, {encoder}, on {dataset.ordering_model}."
    decode = Job(
        "decode",
        f"decode_{name}",
        "sentorder.evaluation.selecting:decode_graphs",
        {"graphs": Output(score, "graphs.parquet"), "settings": settings.select},
        settings.data / "predictions" / name,
        ("paths.parquet", "sweeps.json"),
        keep=True,
        timed=True,
    )
    return {
        "name": name,
        "task": dataset.task,
        "note": settings.corpora[dataset.corpus].note + models,
        "published_as": published_as,
        "splits": Output(split),
        "scores": Output(score),
        "predictions": Output(decode),
    }
