"""The jobs of sentence ordering."""

from functools import cache
from typing import Any

from sentorder.corpora.documents import SPLITS
from sentorder.pipeline.corpus_jobs import split_job
from sentorder.pipeline.inputs import encoder_input
from sentorder.pipeline.job import Job, Output
from sentorder.scoring.card import CARD_FILE
from sentorder.scoring.scorers import SCORERS
from sentorder.settings import Sampling, Settings


class OrderingJobs:
    def __init__(self, settings: Settings) -> None:
        self.settings, self.datasets = settings, settings.chosen.ordering
        # These hash users' files, which is worth doing once.
        self.split, self.encoder = cache(self.make_split), cache(encoder_input)

    def make_split(self, name: str) -> Job:
        dataset = self.datasets[name]
        borrowers = [other for other, d in self.datasets.items() if d.model_of == name]
        return split_job(
            self.settings,
            name,
            "sentorder.corpora.split:split_corpus",
            SPLITS,
            sampling=Sampling.part_of(dataset),
            test_only=bool(dataset.model_of),
            other_tests=[Output(self.split(other), "test.parquet") for other in borrowers],
        )

    def train(self, name: str, scorer: str) -> Job:
        name = self.datasets[name].model_of or name
        training = getattr(self.settings.chosen.train, scorer)
        arguments = {
            "splits": Output(self.split(name)),
            "encoder": self.encoder(training.encoder, self.settings.local_folder),
            "settings": training,
        }
        return Job(
            "train",
            f"train_{name}_{scorer}",
            SCORERS[scorer].trainer,
            arguments,
            self.settings.data / "models" / name / scorer,
            ("model.safetensors", "config.json", CARD_FILE),
            keep=True,
            neural=True,
        )

    def score(self, name: str, scorer: str) -> Job:
        arguments = {
            "documents": Output(self.split(name), "test.parquet"),
            "model": Output(self.train(name, scorer)),
            "scorer": SCORERS[scorer].model,
            "settings": self.settings.score,
        }
        return Job(
            "score",
            f"score_{name}_{scorer}",
            "sentorder.scoring.stage:score_split",
            arguments,
            self.settings.data / "scores" / name / scorer,
            ("scores.parquet",),
            modules=(SCORERS[scorer].module,),
            keep=True,
            neural=True,
        )

    def decode(self, name: str, scorer: str) -> Job:
        scores = Output(self.score(name, scorer), "scores.parquet")
        return Job(
            "decode",
            f"decode_{name}_{scorer}",
            "sentorder.evaluation.indexing:decode_scores",
            {"scores": scores, "settings": self.settings.decode},
            self.settings.data / "predictions" / name / scorer,
            ("predictions.parquet",),
            keep=True,
        )

    def for_report(self, name: str) -> dict[str, Any]:
        dataset, scorers = self.datasets[name], self.settings.chosen.scorers
        return {
            "name": name,
            "note": self.settings.corpora[dataset.corpus].note,
            "published_as": dataset.published_as,
            "model_of": dataset.model_of,
            "splits": Output(self.split(name)),
            "models": {s: Output(self.train(name, s)) for s in scorers},
            "predictions": {
                s: Output(self.decode(name, s), "predictions.parquet") for s in scorers
            },
        }
