"""The top layer of an experiment's plan: the inputs and params of the report, and of `ship`."""

from functools import cached_property
from pathlib import Path
from typing import Any

from sentorder.models.hub import pin_source
from sentorder.models.ready import READY_ENCODER, READY_FOLDER, READY_NAME, READY_SCORER
from sentorder.pipeline.params import one_line_errors
from sentorder.pipeline.plan.corpora import JUDGE_MIX
from sentorder.pipeline.plan.results import Fields, ResultsPlan
from sentorder.support.errors import InputError
from sentorder.support.hashes import content_hash

# Settings that cannot change a result, and so are left out of the provenance.
OPERATIONAL_SETTINGS = {"checkpoint_steps", "gpus", "resources"}


class Plan(ResultsPlan):
    """Everything that the rules look up about one experiment."""

    def selection_datasets(self) -> list[str]:
        """Return the datasets of titles and summaries, or only summaries if dev is being scored."""
        tasks = ("titles", "summaries") if self.split == "test" else ("summaries",)
        return [name for name in self.experiment.datasets if self.task(name) in tasks]

    @cached_property
    def shippable(self) -> list[Path]:
        """The result folders that can be copied to data/shipped/.

        Ordering results are left out if the experiment has `mend`, which needs the model's weights.
        """
        folders = []
        if not self.experiment.mend:
            folders += [self.data / "scores" / system for system in self.scored_systems()]
            folders += self.reranked_by_scores.values()
        measured = self.data / "predictions/_measured"
        return folders + [measured / name for name in self.selection_datasets()]

    @cached_property
    def reranked_by_scores(self) -> dict[Path, Path]:
        """The folders of reranked orders, by the folder of the scores that they are made from."""
        systems = self.reranked_systems()
        return {self.data / "scores" / system: self.reranked_folder(system) for system in systems}

    def sections(self) -> list[str]:
        """Return the sections of the report: "ordering", "selection" or both.

        Raise `InputError` if there are none, or if an ordering dataset has no model or results.
        """
        for name in self.experiment.ordering:
            has_model = self.experiment.scorers_of(name)
            if not (has_model or self.own_results(name) or self.other_scorer_results(name)):
                raise InputError(
                    f"params.yaml: `train` names no scorer for '{name}', which has no `scores`. "
                    "Add `pair`, with its `encoder`."
                )
        datasets = {"ordering": self.ordering_runs(), "selection": self.selection_datasets()}
        if not any(datasets.values()):
            raise InputError(f"No dataset of '{self.name}' has a dev split. Use `test`.")
        return [task for task in datasets if datasets[task]]

    def report_files(self) -> list[str]:
        """Return the path of the page, and of the figures that only some experiments have."""
        self.sections()  # raises if there is nothing to report
        files = ["report.html"]
        if any(
            "scores" in each for run in self.ordering_runs() for each in run["scorers"].values()
        ):
            files.append("figures/indexing_leak.png")
        trained = [
            name for name, dataset in self.experiment.ordering.items() if dataset.trains_models
        ]
        models = ((name, scorer) for name in trained for scorer in self.trained_scorers(name))
        if any(self.checkpoint_steps(*model) for model in models):
            files.append("figures/training_convergence.png")
        return [f"results/{self.name}/{file}" for file in files]

    def heading(self) -> dict[str, str]:
        """Return the name and the note at the top of the page."""
        return {"experiment": self.name, "note": self.experiment.note}

    def settings_in_use(self) -> Fields:
        """Return the settings that affect this experiment's results, for its provenance."""
        section_of_task = {"ordering": "decode", "selection": "select"}
        sections = {"score", "report", *(section_of_task[task] for task in self.sections())}
        shared = self.settings.model_dump(mode="json", include=sections)
        return without_unused_settings(self.experiment.model_dump(mode="json") | shared)

    def revisions(self) -> dict[str, str]:
        """Return the commit of each hub model that is used, and the hash of each local one."""
        sources = {}
        for name, dataset in self.experiment.datasets.items():
            source = getattr(dataset, "ordering_model", name)
            if dataset.task == "titles" or (source == name and not self.trained_scorers(name)):
                continue
            trained = self.training_dataset(source)
            if not trained or self.experiment.descends_from_ready_model(trained):
                sources[READY_NAME] = str(READY_FOLDER)
            for scorer in self.experiment.scorers_of(trained) if trained else ():
                if encoder := self.training_settings(trained or "", scorer)["encoder"]:
                    sources[encoder] = pin_source(encoder, self.settings.local_folder)
        for section in (self.experiment.rerank, self.experiment.thorough):
            if section:
                name = section.language_model
                sources[name] = pin_source(name, self.settings.local_folder)
        return {name.partition("@")[0]: revision_of(source) for name, source in sources.items()}

    def selection_runs(self) -> list[Fields]:
        """Return the fields of a `SelectionRun` for each dataset of titles or summaries."""
        return list(map(self.selection_run, self.selection_datasets()))

    def selection_run(self, name: str) -> Fields:
        """Return the fields of a `SelectionRun`."""
        dataset = self.datasets[name]
        fields = self.common_fields(name)
        is_summaries = dataset.task == "summaries"
        if is_summaries:
            source = dataset.ordering_model
            encoder = READY_ENCODER
            if self.training_dataset(source):
                encoder = self.training_settings(source, dataset.scorer)["encoder"] or ""
            unpinned = encoder.partition("@")[0]
            fields["note"] += f" Transitions: {dataset.scorer} scorer, {unpinned}, on {source}."
        return fields | {
            "task": dataset.task,
            "delta": self.settings.select.delta,
            "published_as": dataset.published_as if is_summaries and self.split == "test" else None,
            "measured": f"{self.data}/predictions/_measured/{name}",
        }

    def dataset_notes(self) -> dict[str, str]:
        """Return the note on each dataset's corpus, for the ready model's card."""
        corpora = self.settings.corpora
        return {name: corpora[d.corpus].note for name, d in self.datasets.items() if d.corpus}

    def mixes_behind(self, dataset: str | None) -> list[str]:
        """Return each mix that a dataset's model was trained on, the earliest first."""
        if not dataset or self.experiment.is_ready_model(dataset):
            return []
        own = [dataset] if self.mixture(dataset) else []
        return [*self.mixes_behind(self.datasets[dataset].start_from), *own]

    @one_line_errors()
    def ship_inputs(self) -> dict[str, Any]:
        """Return the inputs of the rule `ship`, or raise `InputError` if there is nothing to ship.

        `model` is the card of the model to ship: that of the first mix whose model is tested, or
        else the ready model's. `scorer` and `judge` are the counts of their training mixes. `table`
        is reranking.csv, and is left out if only `check` or thorough mode was refitted.
        """
        experiment = self.experiment
        tested = [
            self.training_dataset(name) for name in experiment.ordering if not self.mixture(name)
        ]
        mix = next(filter(self.mixture, filter(None, tested)), None)
        ready_dataset = next(
            (name for name in experiment.ordering if not self.training_dataset(name)), None
        )
        mixes = {"scorer": self.mixes_behind(mix), "judge": [JUDGE_MIX] if experiment.judge else []}
        inputs: dict[str, Any] = {
            part: [f"{self.data}/corpora/mixed/{name}/counts.json" for name in names]
            for part, names in mixes.items()
        }
        refits = (section.fit_on for section in (experiment.mend, experiment.thorough) if section)
        keeps_default_orders = ready_dataset and not any(mixes.values()) and any(refits)
        if not keeps_default_orders:
            has_model = READY_SCORER in experiment.scorers if mix else ready_dataset
            if not (has_model and experiment.rerank and self.split == "test"):
                raise InputError(
                    "`ship` needs a tested set model of a `mix`, or a new judge, `check` or "
                    "figures for the ready model. Use `general`, `judge`, `thorough`, `checking` "
                    "or `ready`."
                )
            inputs["table"] = f"results/{self.name}/tables/reranking.csv"
        model = self.checking_model(mix or ready_dataset or "")
        return inputs | {"model": f"{self.data}/models/{model}/sentorder.json"}


def revision_of(source: str) -> str:
    """Return the hash of a model's folder, or else the revision in its `name@revision`."""
    return content_hash(Path(source)) if Path(source).is_dir() else source.partition("@")[2]


def without_unused_settings(settings: Any) -> Any:
    """Return nested settings without those that are empty or cannot change a result."""
    if not isinstance(settings, dict):
        return settings
    kept = (name for name, value in settings.items() if value not in (None, "", [], {}))
    return {
        name: without_unused_settings(settings[name])
        for name in kept
        if name not in OPERATIONAL_SETTINGS
    }
