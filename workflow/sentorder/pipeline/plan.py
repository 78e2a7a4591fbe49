"""The graph of an experiment's jobs."""

from collections.abc import Iterator
from functools import cached_property
from pathlib import Path

from sentorder.corpora.documents import SPLITS
from sentorder.corpora.formats import READERS
from sentorder.pipeline.inputs import Input, encoder_input, local_input
from sentorder.pipeline.job import Job, Output
from sentorder.report.contents import ORDERING_FIGURES, ORDERING_TABLES, report_files
from sentorder.scoring.card import CARD_FILE
from sentorder.scoring.scorers import SCORERS
from sentorder.settings import Settings

# Each stage, as dvc.yaml names it, with its folder under data/<experiment>/.
STAGES = {
    "prepare": "corpora",
    "train": "models",
    "score": "scores",
    "decode": "predictions",
    "report": "report",
}
FIRST_SEEN = Path("data/first-seen")


class Plan:
    """Planning reads settings, sources and local corpora, and writes nothing in the project."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.experiment = settings.chosen
        self.data = Path("data", settings.experiment)
        self.results = Path("results", settings.experiment)
        self.jobs: dict[str, Job] = {}
        self.report()

    @cached_property
    def scorers(self) -> list[str]:
        return [name for name in SCORERS if getattr(self.experiment.train, name)]

    def of_stage(self, stage: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.stage == stage]

    def add(self, job: Job) -> Job:
        return self.jobs.setdefault(job.name, job)

    def corpus_files(self, corpus: str) -> dict[str, Input | Output]:
        return {
            role: local_input(self.settings.local_folder, file.local)
            if file.local
            else Output(self.download(corpus), file.stored_name)
            for role, file in self.settings.corpora[corpus].files.items()
        }

    def download(self, corpus: str) -> Job:
        files = [file for file in self.settings.corpora[corpus].files.values() if not file.local]
        contents = [[f.stored_name, f.sha256 or f.git_blob or f.url or f.package] for f in files]
        mirror = self.settings.mirror
        arguments = {
            "files": Input(files, contents),
            "mirror": Input(mirror and mirror.expanduser()),
            "first_seen": Input(FIRST_SEEN),
        }
        return self.add(
            Job(
                "prepare",
                f"download_{corpus}",
                "sentorder.corpora.download:download",
                arguments,
                self.data / "corpora" / "downloads" / corpus,
                tuple(dict.fromkeys(file.stored_name for file in files)),
                hash_source=False,
                keep=True,
            )
        )

    def split(self, name: str) -> Job:
        if job := self.jobs.get(f"split_{name}"):
            return job
        dataset = self.experiment.datasets[name]
        corpus = self.settings.corpora[dataset.corpus]
        arguments = {
            "name": Input(name),
            "reader": READERS[corpus.format],
            "files": self.corpus_files(dataset.corpus),
            "options": corpus.options,
            "sampling": dataset.sampling,
            "test_only": bool(dataset.model_of),
            "other_tests": [Output(self.split(n), "test.parquet") for n in self.borrowers(name)],
        }
        return self.add(
            Job(
                "prepare",
                f"split_{name}",
                "sentorder.corpora.split:split_corpus",
                arguments,
                self.data / "corpora" / "splits" / name,
                (*(f"{split}.parquet" for split in SPLITS), "counts.json"),
                modules=(READERS[corpus.format],),
            )
        )

    def borrowers(self, name: str) -> Iterator[str]:
        return (other for other, d in self.experiment.datasets.items() if d.model_of == name)

    def train(self, dataset: str, scorer: str) -> Job:
        dataset = self.experiment.datasets[dataset].model_of or dataset
        if job := self.jobs.get(f"train_{dataset}_{scorer}"):
            return job
        settings = getattr(self.experiment.train, scorer)
        arguments = {
            "splits": Output(self.split(dataset)),
            "encoder": encoder_input(settings.encoder, self.settings.local_folder),
            "settings": settings,
        }
        return self.add(
            Job(
                "train",
                f"train_{dataset}_{scorer}",
                SCORERS[scorer].trainer,
                arguments,
                self.data / "models" / dataset / scorer,
                ("model.safetensors", "config.json", CARD_FILE),
                keep=True,
            )
        )

    def score(self, dataset: str, scorer: str) -> Job:
        arguments = {
            "documents": Output(self.split(dataset), "test.parquet"),
            "model": Output(self.train(dataset, scorer)),
            "scorer": SCORERS[scorer].model,
            "settings": self.settings.score,
        }
        return self.add(
            Job(
                "score",
                f"score_{dataset}_{scorer}",
                "sentorder.scoring.stage:score_split",
                arguments,
                self.data / "scores" / dataset / scorer,
                ("scores.parquet",),
                modules=(SCORERS[scorer].model.partition(":")[0],),
                keep=True,
            )
        )

    def decode(self, dataset: str, scorer: str) -> Job:
        scores = Output(self.score(dataset, scorer), "scores.parquet")
        return self.add(
            Job(
                "decode",
                f"decode_{dataset}_{scorer}",
                "sentorder.evaluation.indexing:decode_scores",
                {"scores": scores, "settings": self.settings.decode},
                self.data / "predictions" / dataset / scorer,
                ("predictions.parquet",),
            )
        )

    def report(self) -> Job:
        datasets = [
            {
                "name": name,
                "note": self.settings.corpora[dataset.corpus].note,
                "published_as": dataset.published_as,
                "model_of": dataset.model_of,
                "splits": Output(self.split(name)),
                "models": {s: Output(self.train(name, s)) for s in self.scorers},
                "predictions": {
                    s: Output(self.decode(name, s), "predictions.parquet") for s in self.scorers
                },
            }
            for name, dataset in self.experiment.datasets.items()
        ]
        files = report_files(ORDERING_TABLES, ORDERING_FIGURES)
        return self.add(
            Job(
                "report",
                "write_report",
                "sentorder.report.stage:write_report",
                {"datasets": datasets, "settings": self.settings.report},
                self.results,
                (*files, "examples/table7_examples.md", "metrics.json"),
                # Git may hold the results. It never holds the key, so they cannot pass for fresh.
                key_folder=self.data / "report",
            )
        )
