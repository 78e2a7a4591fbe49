"""The plan of an experiment's ordering results: whose they are, and which files hold them."""

from pathlib import Path
from typing import Any

from sentorder.decoding.decoders import RERANKED
from sentorder.pipeline.comparisons import check_comparisons
from sentorder.pipeline.plan.decoding import DecodingPlan
from sentorder.scoring.scorers import SCORERS

Fields = dict[str, Any]


class ResultsPlan(DecodingPlan):
    """The inputs and params of the rule `write_ordering_tables`."""

    def scorers(self, dataset: str) -> list[str]:
        """Return the names of a dataset's scorers: each seed of each model, and a user's own."""
        names = self.trained_scorers(dataset)
        trained = [each for name in names for each in self.scorers_by_seed(dataset, name).values()]
        return [*trained, *self.own_result_names(dataset, "scores")]

    def scored_systems(self) -> list[str]:
        """Return DATASET/SCORER for every file of scores."""
        datasets = self.experiment.ordering
        return [f"{name}/{scorer}" for name in datasets for scorer in self.scorers(name)]

    def reranked_systems(self) -> list[str]:
        """Return the `scored_systems` whose orders are reranked."""
        return [
            f"{name}/{scorer}"
            for name in self.experiment.ordering
            for scorer in self.scorers(name)
            if RERANKED in self.prediction_parts(name, scorer)
        ]

    def reranked_folder(self, system: str) -> Path:
        """Return the folder of the reranked orders of DATASET/SCORER."""
        return self.data / f"predictions/{system}_parts/{RERANKED}"

    def predicted_systems(self) -> list[str]:
        """Return DATASET/SCORER for every file of predictions, including a user's own."""
        datasets = self.experiment.ordering
        imported = [
            f"{name}/{own}"
            for name in datasets
            for own in self.own_result_names(name, "predictions")
        ]
        return [*self.scored_systems(), *imported]

    def mending_datasets(self) -> list[str]:
        """Return the datasets on which `check` and `insert` are measured."""
        datasets = self.experiment.ordering if self.experiment.mend else ()
        return [
            name for name in datasets if self.mending_scorer(name) in self.trained_scorers(name)
        ]

    def common_fields(self, name: str) -> Fields:
        """Return the fields that an `OrderingRun` and a `SelectionRun` share."""
        dataset = self.datasets[name]
        corpus = self.settings.corpora.get(dataset.corpus)
        # A corpus's label cannot tell two of its datasets apart.
        sharing = sum(other.corpus == dataset.corpus for other in self.experiment.datasets.values())
        return {
            "name": name,
            "label": corpus.label if corpus and sharing == 1 else "",
            "note": corpus.note if corpus else "",
            "split": self.split,
            "settings": self.settings.report.model_dump(),
        }

    def ordering_runs(self) -> list[Fields]:
        """Return the fields of an `OrderingRun` for each dataset that has predictions."""
        runs = map(self.ordering_run, self.experiment.ordering)
        return [run for run in runs if run["scorers"]]

    def ordering_run(self, name: str) -> Fields:
        """Return the fields of an `OrderingRun`. Its scorers with scores come before the others."""
        results = self.scorer_results(name) | self.other_scorer_results(name)
        scored = {scorer: fields for scorer, fields in results.items() if "scores" in fields}
        counts_folder = self.data / "corpora/splits" / name
        if scored:
            counts_folder = Path(next(iter(scored.values()))["scores"]).parent
        has_extra_long_documents = self.long_document_quota(name) and self.split == "test"
        mending = f"{self.data}/predictions/{name}/set_parts/mending"
        return self.common_fields(name) | {
            "scorers": scored | results,
            "baseline_scorer": self.experiment.baseline.scorer,
            "baseline_decoder": self.experiment.baseline.decoder,
            "published_as": self.datasets[name].published_as,
            "exact_up_to": self.settings.decode.exact_up_to,
            "sampled": self.test_cap(name) if has_extra_long_documents else None,
            "counts_file": f"{counts_folder}/counts.json",
            "mending": mending if name in self.mending_datasets() else None,
        }

    def scorer_results(self, dataset: str) -> dict[str, Fields]:
        """Return the fields of a `ScorerResults` for each trained scorer and each own result."""
        results = {
            name: self.trained_results(dataset, name) for name in self.trained_scorers(dataset)
        }
        for kind in ("scores", "predictions"):
            for name in self.own_result_names(dataset, kind):
                file = self.own_results(dataset)[name]
                results[name] = {
                    "label": file.label or name,
                    "note": file.note or f"from {Path(*self.own_file(dataset, name)).name}.",
                    "predictions": self.result_file("predictions", dataset, name),
                    kind: self.result_file(kind, dataset, name),
                }
        return results

    def trained_results(self, dataset: str, name: str) -> Fields:
        """Return the fields of a `ScorerResults` for a trained scorer or for the ready model."""
        is_trained_here = self.training_dataset(dataset)
        fields = {
            "label": self.experiment.scorers[name].label
            if is_trained_here
            else SCORERS[name].label,
            "kind": self.scorer_kind(name),
            "predictions": self.result_file("predictions", dataset, name),
            "scores": self.result_file("scores", dataset, name),
            "card_file": f"{self.data}/scores/{dataset}/{name}/card.json",
            "model_of": self.datasets[dataset].model_of,
            "seeds": {
                str(seed): self.result_file("predictions", dataset, scorer)
                for seed, scorer in self.scorers_by_seed(dataset, name).items()
                if seed is not None
            },
        }
        if self.experiment.rerank:
            fields["reranked"] = str(self.reranked_folder(f"{dataset}/{name}"))
        return fields

    def result_file(self, kind: str, dataset: str, scorer: str) -> str:
        """Return the path of a scorer's "scores" or "predictions"."""
        return f"{self.data}/{kind}/{dataset}/{scorer}/{kind}.parquet"

    def other_scorer_results(self, dataset: str) -> dict[str, Fields]:
        """Return the fields of a `ScorerResults` for each scorer under `compare_with`.

        A scorer is left out if its own experiment does not test it on a dataset of this name.
        """
        check_comparisons(self.settings, self.name)
        results = {}
        for name, other in self.experiment.compare_with.items():
            source = ResultsPlan(self.settings, other.experiment)
            if dataset not in source.experiment.ordering:
                continue
            if fields := source.scorer_results(dataset).get(other.scorer):
                label = other.label or name
                results[name] = fields | {"label": label, "experiment": other.experiment}
        return results

    def other_experiments_files(self) -> list[str]:
        """Return the files of other experiments that the report reads for `compare_with`."""
        files = []
        for dataset in self.experiment.ordering:
            for fields in self.other_scorer_results(dataset).values():
                files += [fields["predictions"], *fields.get("seeds", {}).values()]
                if "scores" in fields:
                    files.append(fields["scores"])
                if "reranked" in fields:
                    files.append(f"{fields['reranked']}/predictions.parquet")
        return list(dict.fromkeys(files))
