"""The whole plan: what the report is told of each dataset, and so every result that is wanted."""

from functools import cached_property
from pathlib import Path
from typing import Any

from sentorder.models.ready import READY_ENCODER, READY_NAME, READY_SCORER
from sentorder.pipeline.inputs import Input
from sentorder.pipeline.plan.decoding import DecodingPlan
from sentorder.report.contents import SECTIONS, report_files
from sentorder.support.errors import InputError

Facts = dict[str, Any]
SHAPE_NO_RESULT = {"checkpoint_steps", "gpus", "resources"}


class Plan(DecodingPlan):
    def name_every_result(self) -> None:
        self.result("write_page")
        # A run on dev reports on less, and must not drop the rest from the released paths.
        for name, dataset in self.experiment.datasets.items():
            self.result("cap_test", dataset=name)
            if dataset.task != "ordering":
                self.result("train_selector", dataset=name)
            for own in self.own_results(name):
                self.own_downloads(name, own)

    def require_something_to_measure(self) -> None:
        for name in self.experiment.ordering:
            if not (
                self.experiment.scorers or self.trained_scorers(name) or self.own_results(name)
            ):
                raise InputError(
                    f"params.yaml: `train` names no scorer, and '{name}' has no `scores`. "
                    "Add `pair`, with its `encoder`."
                )
        if not self.sections():
            raise InputError(f"No dataset of '{self.name}' has a dev split. Use `test`.")

    @cached_property
    def reported(self) -> dict[str, list[Facts]]:
        """By task, each dataset that has the split. Titles have no dev."""
        ordering = map(self.ordering_facts, self.experiment.ordering)
        tasks = ("titles", "summaries") if self.split == "test" else ("summaries",)
        selection = (name for name in self.experiment.datasets if self.task(name) in tasks)
        return {
            "ordering": [facts for facts in ordering if facts["predictions"]],
            "selection": list(map(self.selection_facts, selection)),
        }

    def reported_datasets(self, task: str) -> list[Facts]:
        return self.reported[task]

    def reported_results(self, task: str) -> list[str]:
        return list(dict.fromkeys(results_in(self.reported[task])))

    def sections(self) -> list[str]:
        return [self.result("write_tables", task=task) for task in SECTIONS if self.reported[task]]

    def heading(self) -> dict[str, str]:
        return {"experiment": self.name, "note": self.experiment.note}

    def settings_in_use(self) -> Facts:
        sections = {"score", "report"} | ({"decode"} if self.reported["ordering"] else set())
        sections |= {"select"} if self.reported["selection"] else set()
        shared = self.settings.model_dump(mode="json", include=sections)
        return shaping_results(self.experiment.model_dump(mode="json") | shared)

    def sources(self) -> list[str]:
        """Return each corpus, and each of a user's own results, that the report rests on."""
        names = [facts["name"] for reported in self.reported.values() for facts in reported]
        own = [f"{name}.{own}" for name in names for own in self.own_results(name)]
        names += self.datasets if self.experiment.mixtures else ()
        return [self.corpus_of(name) for name in names if not self.mixture(name)] + own

    def source_downloads(self) -> list[str]:
        return sorted({result for corpus in self.sources() for result in self.downloads_of(corpus)})

    def data_files(self) -> Input:
        """Their contents are in the keys of the tables already."""
        return Input(
            {
                file.local or file.stored_name: self.paths_of(corpus)[role].value
                for corpus in self.sources()
                for role, file in self.files_of(corpus).items()
            }
        )

    def revisions(self) -> dict[str, str]:
        """Return the commit of each hub model that is used, and the hash of each local one."""
        found = {}
        for name, dataset in self.experiment.datasets.items():
            source = getattr(dataset, "ordering_model", name)
            if dataset.task == "titles" or (source == name and not self.trained_scorers(name)):
                continue
            if not (trained := self.trained_on(source)):
                found[READY_NAME] = self.ready_model()
                continue
            if self.experiment.descends_from_ready_model(trained):
                found[READY_NAME] = self.ready_model()
            for scorer in self.experiment.scorers:
                if encoder := self.training(trained, scorer).encoder:
                    found[encoder] = self.encoder(trained, scorer)
        if asked := self.experiment.rerank:
            folder = self.settings.local_folder
            found[asked.language_model] = self.encoder_input(asked.language_model, folder)
        identities = {name.partition("@")[0]: model.identity for name, model in found.items()}
        return {name: it[-1] if isinstance(it, list) else it for name, it in identities.items()}

    def common_facts(self, name: str) -> Facts:
        """A corpus's label cannot tell two of its datasets apart."""
        dataset = self.datasets[name]
        corpus = self.settings.corpora.get(dataset.corpus)
        sharing = sum(other.corpus == dataset.corpus for other in self.experiment.datasets.values())
        return {
            "name": name,
            "label": corpus.label if corpus and sharing == 1 else "",
            "note": corpus.note if corpus else "",
            "splits": Path(self.result("cap_test", dataset=name)),
            "split": self.split,
        }

    def ordering_facts(self, name: str) -> Facts:
        """Return the fields of an `OrderingRun`."""
        dataset, trained, own = (
            self.datasets[name],
            self.trained_scorers(name),
            self.own_results(name),
        )
        scorers = [*trained, *self.own_in_use(name, "scores")]
        systems = [*scorers, *self.own_in_use(name, "predictions")]
        seeds = self.seeds(name) if trained else ()
        reranked = trained if self.experiment.rerank else []
        is_topped_up = self.long_sample(name) and self.split == "test"
        is_mended = self.experiment.mend and self.mender(name) in trained

        def table(kind: str, scorer: str) -> Path:
            joined = self.result("join", kind=kind, dataset=name, scorer=scorer)
            return Path(joined, f"{kind}.parquet")

        return self.common_facts(name) | {
            "published_as": dataset.published_as,
            "model_of": dataset.model_of,
            "exact_up_to": self.settings.decode.exact_up_to,
            "sampled": self.test_cap(name) if is_topped_up else None,
            "models": {scorer: Path(self.model(name, scorer)) for scorer in trained},
            "scores": {scorer: table("scores", scorer) for scorer in scorers},
            "predictions": {system: table("predictions", system) for system in systems},
            "reranking": {scorer: Path(*self.reranking_model(name, scorer)) for scorer in reranked},
            "language_model": self.reranking().value.language_model if reranked else "",
            "mending": Path(self.result("measure_mending", dataset=name)) if is_mended else None,
            "seeds": {
                seed: {
                    scorer: table("predictions", self.seeded(name, scorer)[seed])
                    for scorer in trained
                }
                for seed in seeds
            },
            "own_labels": {system: given.label for system, given in own.items() if given.label},
            "own": {
                system: given.note or f"from {self.own_file(name, system).value.name}."
                for system, given in own.items()
                if system in systems
            },
        }

    def selection_facts(self, name: str) -> Facts:
        """Return the fields of a `SelectionRun`."""
        dataset, facts = self.datasets[name], self.common_facts(name)
        if is_summaries := dataset.task == "summaries":
            source, scorer = dataset.ordering_model, dataset.scorer
            is_trained = self.trained_on(source)
            encoder = self.training(source, scorer).encoder if is_trained else READY_ENCODER
            unpinned = (encoder or "").partition("@")[0]
            facts["note"] += f" Transitions: {scorer} scorer, {unpinned}, on {source}."
        return facts | {
            "task": dataset.task,
            "delta": self.settings.select.delta,
            "published_as": dataset.published_as if is_summaries and self.split == "test" else None,
            "scores": Path(self.result("build_graphs", dataset=name)),
            "predictions": Path(self.result("decode_selections", dataset=name)),
            "written": Path(self.result("write_texts", dataset=name))
            if self.is_reranked()
            else None,
        }

    def report_sources(self) -> dict[str, str]:
        """Return the result that each file under results/ comes from."""
        sources: dict[str, str] = {}
        for task in filter(self.reported.get, SECTIONS):
            models = ((d["name"], s) for d in self.reported[task] for s in d.get("models", ()))
            curves = [f"curves/{dataset}_{scorer}.csv" for dataset, scorer in models]
            files = [*report_files(SECTIONS[task]), *curves]
            sources |= dict.fromkeys(files, self.result("write_tables", task=task))
        return sources | dict.fromkeys(report_files(set()), self.result("write_page"))

    def dataset_notes(self) -> dict[str, str]:
        corpora = self.settings.corpora
        return {name: corpora[d.corpus].note for name, d in self.datasets.items() if d.corpus}

    def mixes_behind(self, dataset: str | None) -> list[str]:
        """Return the splits of each mix that a model has learnt from, the earliest first."""
        if not dataset or self.experiment.is_ready_model(dataset):
            return []
        own = [self.uncapped_splits(dataset)] if self.mixture(dataset) else []
        return [*self.mixes_behind(self.datasets[dataset].start_from), *own]

    def shipping(self) -> dict[str, Any]:
        """Return the inputs of `ship`. Of several mixes, it takes the one that is tested."""
        experiment = self.experiment
        tested = [self.trained_on(name) for name in experiment.ordering if not self.mixture(name)]
        mix = next(filter(self.mixture, filter(None, tested)), None)
        ready = next((name for name in experiment.ordering if not self.trained_on(name)), None)
        mixes: dict[str, Any] = {"scorer": self.mixes_behind(mix)} if mix else {}
        mixes |= {"judge": [self.lesson_splits()]} if experiment.judge else {}
        if ready and not mixes and experiment.mend and experiment.mend.fit_on:
            return {"model": self.checking_model(ready)}
        has_model = READY_SCORER in experiment.scorers if mix else ready
        if not (has_model and experiment.rerank and self.split == "test"):
            raise InputError(
                "`ship` needs a tested set model of a `mix`, or a new judge, `check` or figures "
                "for the ready model. Use `general`, `checking` or `ready`."
            )
        tables = self.result("write_tables", task="ordering")
        return mixes | {"model": self.checking_model(mix or ready or ""), "tables": tables}


def shaping_results(settings: Any) -> Any:
    if not isinstance(settings, dict):
        return settings
    kept = (name for name, value in settings.items() if value not in (None, "", [], {}))
    return {name: shaping_results(settings[name]) for name in kept if name not in SHAPE_NO_RESULT}


def results_in(facts: Any) -> list[str]:
    if isinstance(facts, Path):
        return [str(facts.parent if facts.suffix else facts)]
    if isinstance(facts, dict):
        return results_in(list(facts.values()))
    return (
        [result for each in facts for result in results_in(each)] if isinstance(facts, list) else []
    )
