"""The jobs of sentence ordering."""

from dataclasses import replace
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
        # These hash files, which is worth doing once.
        self.split, self.encoder = cache(self.make_split), cache(encoder_input)
        self.train, self.score = cache(self.make_train), cache(self.make_score)

    def make_split(self, name: str) -> Job:
        dataset = self.datasets[name]
        # Whatever learns from these documents must not find its test set among them.
        borrowers = [
            other
            for other, d in self.datasets.items()
            if name in (d.model_of, self.datasets[d.model_of or other].start_from)
        ]
        return split_job(
            self.settings,
            name,
            "sentorder.corpora.split:split_corpus",
            SPLITS,
            sampling=Sampling.part_of(dataset),
            test_only=bool(dataset.model_of),
            other_tests=[Output(self.split(other), "test.parquet") for other in borrowers],
        )

    def make_train(self, name: str, scorer: str, seed: int | None = None) -> Job:
        """`seed` is one of `train.seeds`, and by default the first."""
        name, seeds = self.datasets[name].model_of or name, self.settings.chosen.train.seeds
        training = self.settings.chosen.training(name, scorer)
        if seeds:
            training = training.model_copy(update={"seed": seeds[0] if seed is None else seed})
        arguments = {
            "splits": Output(self.split(name)),
            "encoder": self.encoder(training.encoder, self.settings.local_folder),
            "settings": training,
        }
        if scorer == "set" and (source := self.datasets[name].start_from):
            arguments["start"] = Output(self.train(source, scorer, seed))
        return Job(
            "train",
            f"train_{name}_{self.label(scorer, seed)}",
            SCORERS[scorer].trainer,
            arguments,
            self.settings.data / "models" / name / self.label(scorer, seed),
            ("model.safetensors", "config.json", CARD_FILE),
            keep=True,
            neural=True,
        )

    def make_score(self, name: str, scorer: str, seed: int | None = None) -> Job:
        arguments = {
            "documents": Output(self.split(name), "test.parquet"),
            "model": Output(self.train(name, scorer, seed)),
            "scorer": SCORERS[scorer].model,
            "settings": self.settings.score,
        }
        whole = Job(
            "score",
            f"score_{name}_{self.label(scorer, seed)}",
            "sentorder.scoring.stage:score_split",
            arguments,
            self.settings.data / "scores" / name / self.label(scorer, seed),
            ("scores.parquet",),
            modules=(SCORERS[scorer].module,),
            keep=True,
            neural=True,
        )
        return in_parts(whole, self.settings.score.parts)

    def decode(self, name: str, scorer: str, seed: int | None = None) -> Job:
        scores = Output(self.score(name, scorer, seed), "scores.parquet")
        whole = Job(
            "decode",
            f"decode_{name}_{self.label(scorer, seed)}",
            "sentorder.evaluation.indexing:decode_scores",
            {"scores": scores, "settings": self.settings.decode},
            self.settings.data / "predictions" / name / self.label(scorer, seed),
            ("predictions.parquet",),
            keep=True,
        )
        return in_parts(whole, self.settings.decode.parts)

    def label(self, scorer: str, seed: int | None) -> str:
        is_first = seed is None or seed == self.settings.chosen.train.seeds[0]
        return scorer if is_first else f"{scorer}_seed{seed}"

    def for_report(self, name: str) -> dict[str, Any]:
        dataset, scorers = self.datasets[name], self.settings.chosen.scorers

        def predictions(seed: int | None) -> dict[str, Output]:
            return {s: Output(self.decode(name, s, seed), "predictions.parquet") for s in scorers}

        return {
            "name": name,
            "note": self.settings.corpora[dataset.corpus].note,
            "published_as": dataset.published_as,
            "model_of": dataset.model_of,
            "splits": Output(self.split(name)),
            "models": {s: Output(self.train(name, s)) for s in scorers},
            "scores": {s: Output(self.score(name, s), "scores.parquet") for s in scorers},
            "predictions": predictions(None),
            "seeds": {seed: predictions(seed) for seed in self.settings.chosen.train.seeds},
        }


def in_parts(whole: Job, parts: int) -> Job:
    """Return the job itself, or one that joins the same file from that many smaller jobs."""
    if parts == 1:
        return whole
    (file,) = whole.files
    pieces = [
        replace(
            whole,
            name=f"{whole.name}_part{part + 1}",
            arguments=whole.arguments | {"part": part},
            folder=whole.folder.with_name(f"{whole.folder.name}_parts") / str(part + 1),
        )
        for part in range(parts)
    ]
    arguments = {"name": file, "pieces": [Output(piece, file) for piece in pieces]}
    return Job(whole.stage, whole.name, "sentorder.parts:join", arguments, whole.folder, (file,))
