"""Results under the paper's own rows and headers, and ours in the same style."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from sentorder.decoding.decoders import BUILT_IN, RERANKED
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.evaluation.significance import SIGNIFICANCE
from sentorder.evaluation.summary import System
from sentorder.report.names import METRICS, percent
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.layout import Cell, Group, Layout

# A row's name, decoder and numbering. B-TSort alone is its worst case, as in the paper.
Method = tuple[str, str, str]
APPROX = ("BerTSP-Approx", "approx", "shuffled")
ENSEMBLE = ("BerTSP-Ensemble", "ensemble", "shuffled")
BTSORT = ("B-TSort", "toposort", "reverse")
NUMBERED = [(f"B-TSort, {name.capitalize()}", "toposort", name) for name in INDEXINGS]
CYCLIC = (*NUMBERED, APPROX, ENSEMBLE)
OVERALL = (BTSORT, APPROX, ENSEMBLE)
ANALYSIS = (BTSORT, ("BerTSP", "approx", "shuffled"))
MARKS_NOTE = (
    "Bold is the best of a group. † is better than B-TSort under the reverse numbering, the "
    "paper's baseline, and ‡ also better than under a shuffled one (paired test, p < 0.05)."
)
NOTES = {
    CYCLIC: "Correct is given the answer through the numbering, so it does not compete.",
    OVERALL: "B-TSort is under the reverse numbering.",
    ANALYSIS: "B-TSort is under the reverse numbering, and BerTSP is its Approx.",
}
TRAINING_NOTE = (
    "The share of the training is the pairs that the classifier saw, over those of the paper's 3 "
    "epochs on both directions of every pair, if its documents had as many pairs as ours."
)
SEEDS_NOTE = "Figures are mean ± sd over seeds. Sizes, intervals and tests are of the first seed."


class Row(NamedTuple):
    name: str
    system: System
    rivals: dict[str, System]  # each mark is earned by beating its rival and those before it


def paper_layout(
    runs: list[OrderingRun], methods: tuple[Method, ...], subset: str, metrics: Sequence[str]
) -> Layout:
    groups = [
        (
            heading(run, subset, run.training_percent),
            cells(run, list(paper_rows(run, methods)), subset, metrics),
        )
        for run in runs
        if run.members(subset).any()
    ]
    notes = [NOTES[methods], MARKS_NOTE, *seeds_note(runs), *training_note(runs)]
    if not any(run.follows_paper for run in runs):
        notes = [note.replace("B-TSort", "topological sort") for note in notes[1:]]
    return Layout(["Model", *map(METRICS.__getitem__, metrics)], filled(groups), notes)


def filled(groups: list[Group]) -> list[Group]:
    return [(name, rows) for name, rows in groups if rows]


def training_note(runs: list[OrderingRun]) -> list[str]:
    return [TRAINING_NOTE] * any(run.training_percent for run in runs)


def seeds_note(runs: list[OrderingRun]) -> list[str]:
    return [SEEDS_NOTE] * any(len(run.seeds) > 1 for run in runs)


def heading(run: OrderingRun, subset: str, training_percent: float | None = None) -> str:
    count = run.members(subset).sum()
    share = f", {count / run.members('all').sum():.2%}" * (subset == "cyclic")
    training = f"; {percent(training_percent)} of the training" if training_percent else ""
    return f"{run.title} (n = {count:,}{share}{training})"


def paper_rows(run: OrderingRun, methods: tuple[Method, ...]) -> Iterator[Row]:
    """A user's own results follow the paper's. Our other scorers do not get the paper's names."""
    rivals = {m: System(run.lead, "toposort", i) for m, i in (("†", "reverse"), ("‡", "shuffled"))}
    systems = [System(run.lead, *method[1:]) for method in methods]
    for (name, decoder, indexing), system in zip(methods, systems, strict=True):
        if not run.follows_paper:
            name = run.system_name(system) + f", {indexing}" * (decoder == "toposort")
        yield Row(name, system, {} if decoder == "toposort" else rivals)
    stands_in = not run.follows_paper or run.outcomes.fractions.keys().isdisjoint(systems)
    ours = [run.best_of(run.lead), System(run.lead, RERANKED)] * stands_in
    for system in (s for s in dict.fromkeys([*ours, *own_systems(run)]) if s not in systems):
        yield Row(run.system_name(system), system, rivals)


def own_systems(run: OrderingRun) -> list[System]:
    fair = (s for s in run.outcomes.fractions if s.scorer == run.lead and s.is_fair)
    decoders = [system for system in fair if system.decoder not in BUILT_IN]
    scorers = [run.best_of(scorer) for scorer in run.own if scorer != run.lead]
    return decoders + scorers


def cells(
    run: OrderingRun, rows: list[Row], subset: str, metrics: Sequence[str]
) -> list[list[Cell]]:
    rows = [row for row in rows if row.system in run.outcomes.fractions]
    figures = [run.over_seeds(row.system, subset) for row in rows]
    shown = [[Cell(row.name)] for row in rows]
    for metric in metrics:
        digits = 3 if metric == "tau" else 2
        means = [round(fmean(each[metric]), digits) for each in figures]
        fair = {
            mean for mean, row in zip(means, rows, strict=True) if row.system.indexing != "correct"
        }
        for line, row, mean, each in zip(shown, rows, means, figures, strict=True):
            spread = f" ± {stdev(each[metric]):.{digits}f}" if len(each[metric]) > 1 else ""
            is_best = len(fair) > 1 and mean == max(fair) and row.system.indexing != "correct"
            line.append(Cell(f"{mean:.{digits}f}{spread}", is_best, mark(run, row, subset, metric)))
    return shown


def mark(run: OrderingRun, row: Row, subset: str, metric: str) -> str:
    earned = ""
    for sign, rival in row.rivals.items():
        test = run.test(row.system, rival, subset).get(metric)
        if not test or test["difference"] <= 0 or test["p"] >= SIGNIFICANCE:
            break
        earned = sign
    return earned
