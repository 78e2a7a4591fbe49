"""Results laid out as in the BerTSP paper, with its row names, bold figures and marks."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from sentorder.decoding.decoders import BUILT_IN, RERANKED
from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.evaluation.significance import SIGNIFICANCE_LEVEL
from sentorder.report.names import METRIC_NAMES, format_percent
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.layout import Cell, Group, Layout

# A row's name, decoder and numbering. As in the paper, plain "B-TSort" is its worst case.
Method = tuple[str, str, str]
APPROX = ("BerTSP-Approx", "approx", "shuffled")
ENSEMBLE = ("BerTSP-Ensemble", "ensemble", "shuffled")
BTSORT = ("B-TSort", "toposort", "reverse")
BTSORT_BY_NUMBERING = [(f"B-TSort, {name.capitalize()}", "toposort", name) for name in INDEXINGS]

# The rows of Table 2, of Table 3, and of Tables 4 to 6.
CYCLIC = (*BTSORT_BY_NUMBERING, APPROX, ENSEMBLE)
OVERALL = (BTSORT, APPROX, ENSEMBLE)
ANALYSIS = (BTSORT, ("BerTSP", "approx", "shuffled"))

METHOD_NOTES = {
    CYCLIC: "B-TSort is the decoder toposort, under each numbering. The correct numbering leaks "
    "the answer, so that row is never bold.",
    OVERALL: "B-TSort is the decoder toposort under the reverse numbering.",
    ANALYSIS: "B-TSort is the decoder toposort under the reverse numbering, and BerTSP is the "
    "decoder approx.",
}
MARKS_NOTE = (
    "Bold marks the best figure of a group. † is significantly better than toposort under the "
    "reverse numbering, which is the paper's baseline. ‡ is also better than toposort under a "
    "shuffled numbering (paired test, p < 0.05)."
)
TRAINING_NOTE = (
    "The percentage of the training compares the pairs that our classifier saw with the paper's 3 "
    "epochs over both directions of every pair. It assumes equally many pairs per document."
)
SEEDS_NOTE = (
    "Figures are the mean ± standard deviation over seeds. Sizes, intervals and tests are for the "
    "first seed."
)


class Row(NamedTuple):
    """A row of a table, and the baselines that it is tested against."""

    name: str
    system: System
    # By significance mark. To earn a mark, the system must beat its baseline and all earlier ones.
    baselines: dict[str, System]


def paper_layout(
    runs: list[OrderingRun], methods: tuple[Method, ...], subset: str, metrics: Sequence[str]
) -> Layout:
    """Lay out one of the paper's tables, with a group of rows for each dataset."""
    groups = []
    for run in runs:
        if run.subset_mask(subset).any():
            lines = metric_cells(run, list(method_rows(run, methods)), subset, metrics)
            groups.append((group_heading(run, subset, run.training_percent), lines))
    notes = [MARKS_NOTE, *seeds_note(runs), *training_note(runs)]
    if any(run.follows_paper for run in runs):
        notes.insert(0, METHOD_NOTES[methods])
    header = ["Model", *(METRIC_NAMES[metric] for metric in metrics)]
    return Layout(header, without_empty_groups(groups), notes)


def without_empty_groups(groups: list[Group]) -> list[Group]:
    return [(name, rows) for name, rows in groups if rows]


def training_note(runs: list[OrderingRun]) -> list[str]:
    """Return the note on the percentage of the training, if a heading shows one."""
    return [TRAINING_NOTE] if any(run.training_percent for run in runs) else []


def seeds_note(runs: list[OrderingRun]) -> list[str]:
    """Return the note on spreads, if a dataset has several seeds."""
    return [SEEDS_NOTE] if any(len(run.seeds) > 1 for run in runs) else []


def group_heading(run: OrderingRun, subset: str, training_percent: float | None = None) -> str:
    """Return the heading of a dataset's rows, such as "NIPS (n = 402; 16% of the training)"."""
    count = run.subset_mask(subset).sum()
    details = f"n = {count:,}"
    if subset == "cyclic":
        details += f", {count / run.subset_mask('all').sum():.2%}"
    if training_percent:
        details += f"; {format_percent(training_percent)} of the training"
    return f"{run.title} ({details})"


def method_rows(run: OrderingRun, methods: tuple[Method, ...]) -> Iterator[Row]:
    """Yield the rows of the paper's methods, and then those of a user's own.

    Only the paper's kind of scorer gets the paper's names. With any other, or if none of the
    paper's decoders ran, the scorer's default system is shown as well.
    """
    scorer = run.first_scorer
    baselines = {
        "†": System(scorer, "toposort", "reverse"),
        "‡": System(scorer, "toposort", "shuffled"),
    }
    paper_systems = []
    for name, decoder, numbering in methods:
        system = System(scorer, decoder, numbering)
        paper_systems.append(system)
        if not run.follows_paper:
            name = run.system_name(system)
            if decoder == "toposort":
                name += f", {numbering}"
        yield Row(name, system, {} if decoder == "toposort" else baselines)
    other_systems = user_systems(run)
    if not run.follows_paper or not any(map(run.has, paper_systems)):
        other_systems = [run.default_system(scorer), System(scorer, RERANKED), *other_systems]
    for system in dict.fromkeys(other_systems):
        if system not in paper_systems:
            yield Row(run.system_name(system), system, baselines)


def user_systems(run: OrderingRun) -> list[System]:
    """Return a user's decoders on the first scorer, and then the user's scores and predictions."""
    decoders = [
        system
        for system in run.outcomes.fractions
        if system.scorer == run.first_scorer and system.is_fair and system.decoder not in BUILT_IN
    ]
    scorers = [run.default_system(scorer) for scorer in run.own if scorer != run.first_scorer]
    return decoders + scorers


def metric_cells(
    run: OrderingRun, rows: list[Row], subset: str, metrics: Sequence[str]
) -> list[list[Cell]]:
    """Return a line of cells for each row that was run: its name, and then each metric.

    The best figure of each column is bold. A row under the correct numbering does not compete.
    """
    rows = [row for row in rows if run.has(row.system)]
    by_seed = [run.metrics_by_seed(row.system, subset) for row in rows]
    competes = [row.system.indexing != "correct" for row in rows]
    lines = [[Cell(row.name)] for row in rows]
    for metric in metrics:
        digits = 3 if metric == "tau" else 2
        means = [round(fmean(values[metric]), digits) for values in by_seed]
        competing_means = {mean for i, mean in enumerate(means) if competes[i]}
        for i, row in enumerate(rows):
            text = f"{means[i]:.{digits}f}"
            if len(by_seed[i][metric]) > 1:
                text += f" ± {stdev(by_seed[i][metric]):.{digits}f}"
            is_best = competes[i] and len(competing_means) > 1 and means[i] == max(competing_means)
            lines[i].append(Cell(text, is_best, significance_mark(run, row, subset, metric)))
    return lines


def significance_mark(run: OrderingRun, row: Row, subset: str, metric: str) -> str:
    """Return the row's mark for a metric, such as "†", or "" if it has earned none.

    The baselines are tested in order, until one is not beaten significantly. The mark is that of
    the last one beaten.
    """
    earned = ""
    for mark, baseline in row.baselines.items():
        test = run.paired_tests(row.system, baseline, subset).get(metric)
        if not test or test["difference"] <= 0 or test["p"] >= SIGNIFICANCE_LEVEL:
            break
        earned = mark
    return earned
