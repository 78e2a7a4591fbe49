# What the report is told of each dataset.

REPORT_CONTENTS = {
    "ordering": {"ordering", "confidence", "seeds", "reranking", "mending"},
    "selection": {"titles", "summaries"},
}
REPORT = ("report/*.py", "report/*.csv", "evaluation/*.py", "decoding/**/*.py", "generation/*.py")
REPORT += ("corpora/documents.py", "scoring/card.py", "scoring/scores.py", "!report/shipping.py")


def label_of(name: str) -> str:
    """A corpus's label cannot tell two of its datasets apart."""
    corpus = datasets[name].corpus
    is_alone = sum(dataset.corpus == corpus for dataset in experiment.datasets.values()) == 1
    return settings.corpora[corpus].label if corpus and is_alone else ""


def ordering_run(name: str) -> dict:
    dataset, trained = datasets[name], trained_scorers(name)
    scorers = [*trained, *own_in_use(name, "scores")]
    is_ready = experiment.is_ready_model(dataset.model_of)
    is_mended = experiment.mend and "set" in trained
    systems = [*scorers, *own_in_use(name, "predictions")]

    def file(kind: str, scorer: str) -> Path:
        return Path(joined(kind, name, scorer), f"{kind}.parquet")

    return {
        "name": name,
        "label": label_of(name),
        "note": settings.corpora[dataset.corpus].note if dataset.corpus else "",
        "published_as": dataset.published_as,
        "model_of": dataset.model_of,
        "splits": Path(split_of(name)),
        "models": {scorer: Path(model_of(name, scorer)) for scorer in trained},
        "scores": {scorer: file("scores", scorer) for scorer in scorers},
        "predictions": {system: file("predictions", system) for system in systems},
        "reranking": {s: Path(*reranking_model(name, s)) for s in trained if experiment.rerank},
        "mending": Path(result("measure_mending", dataset=name)) if is_mended else None,
        "seeds": {
            seed: {scorer: file("predictions", labels(scorer)[seed]) for scorer in trained}
            for seed in (experiment.train.seeds if trained and not is_ready else ())
        },
        "own_labels": {own: given.label for own, given in own_results(name).items() if given.label},
        "own": {
            own: given.note or f"from {own_file(name, own).value.name}."
            for own, given in own_results(name).items()
            if own in systems
        },
        "split": SPLIT,
    }


def selection_run(name: str) -> dict:
    dataset, note = datasets[name], settings.corpora[datasets[name].corpus].note
    if transitions(name):
        is_ready = experiment.is_ready_model(source := dataset.ordering_model)
        encoder = READY_ENCODER if is_ready else training(source, dataset.scorer).encoder
        note += f" Transitions: {dataset.scorer} scorer, {encoder}, on {dataset.ordering_model}."
    return {
        "name": name,
        "label": label_of(name),
        "task": dataset.task,
        "note": note,
        "published_as": dataset.published_as if transitions(name) and SPLIT == "test" else None,
        "splits": Path(split_of(name)),
        "scores": Path(result("build_graphs", dataset=name)),
        "predictions": Path(result("decode_selections", dataset=name)),
        "written": Path(result("write_texts", dataset=name)) if experiment.rerank else None,
        "split": SPLIT,
    }


@cache
def reported(task: str) -> dict[str, dict]:
    """Return what the report is told of each dataset that has the split. Titles have no dev."""
    if task == "ordering":
        runs = map(ordering_run, experiment.ordering)
        return {run["name"]: run for run in runs if run["predictions"]}
    tasks = ("titles", "summaries") if SPLIT == "test" else ("summaries",)
    return {name: selection_run(name) for name, d in experiment.datasets.items() if d.task in tasks}


def results_in(tree) -> list[str]:
    if isinstance(tree, dict):
        return list(dict.fromkeys(path for branch in tree.values() for path in results_in(branch)))
    return [str(tree.parent if tree.suffix else tree)] if isinstance(tree, Path) else []
