"""Results laid out as in the BerTSP paper, with its row names, bold figures and marks."""

from collections.abc import Iterator, Sequence
from statistics import fmean, stdev
from typing import NamedTuple

from sentorder.decoding.decoders import BUILT_IN, RERANKED, THOROUGH
from sentorder.evaluation.outcomes import System
from sentorder.evaluation.predictions import GIVEN, INDEXINGS
from sentorder.evaluation.significance import SIGNIFICANCE_LEVEL
from sentorder.report.names import METRIC_NAMES, decoder_name, format_percent
from sentorder.report.ordering.run import OrderingRun
from sentorder.report.rendering.escaping import join_words
from sentorder.report.rendering.layout import Cell, Group, Layout

# A row's name, decoder and numbering. As in the paper, plain "B-TSort" is its worst case.
Method = tuple[str, str, str]
APPROX = ("BerTSP-Approx", "approx", "shuffled")
ENSEMBLE = ("BerTSP-Ensemble", "ensemble", "shuffled")
BTSORT = ("B-TSort", "toposort", "reverse")
BTSORT_BY_NUMBERING = [(f"B-TSort, {name.capitalize()}", "toposort", name) for name in INDEXINGS]

# The rows of Table 2, of Table 3, and of Tables 4 to 7.
CYCLIC = (*BTSORT_BY_NUMBERING, APPROX, ENSEMBLE)
OVERALL = (BTSORT, APPROX, ENSEMBLE)
BERTSP = ("BerTSP", "approx", "shuffled")
ANALYSIS = (BTSORT, BERTSP)

METHOD_NOTES = {
    CYCLIC: "B-TSort is the decoder toposort, under each numbering. The correct numbering leaks "
    "the answer, so that row is never bold.",
    OVERALL: "B-TSort is the decoder toposort under the reverse numbering.",
    ANALYSIS: "B-TSort is the decoder toposort under the reverse numbering, and BerTSP is the "
    "decoder approx.",
}
METRICS_NOTE = (
    "PMR is the perfect match ratio, ACC the sentence accuracy, TAU Kendall's tau, R-S ROUGE-S and "
    "LCS the longest common subsequence. All but TAU are percentages."
)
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
    """Lay out one of the paper's tables, with a group of rows for each dataset and scorer."""
    groups = []
    for run in runs:
        for scorer in list(run.scores) or [run.first_scorer]:
            if run.subset_mask(subset, scorer).any():
                rows = list(method_rows(run, scorer, methods))
                heading = group_heading(run, subset, scorer)
                groups.append((heading, metric_cells(run, rows, subset, metrics)))
    notes = [METRICS_NOTE] if "pmr" in metrics else []
    notes += model_note(runs)
    if any(run.scorers[scorer].is_bertsp for run in runs for scorer in run.scores):
        notes.append(METHOD_NOTES[methods])
    if any(run.scores for run in runs):
        notes += [MARKS_NOTE, *seeds_note(runs), *training_note(runs)]
    header = ["Model", *(METRIC_NAMES[metric] for metric in metrics)]
    return Layout(header, without_empty_groups(groups), notes)


def model_note(runs: list[OrderingRun]) -> list[str]:
    """Return a note that names the models of the scores, if any dataset has scores."""
    names = dict.fromkeys(run.scorers[scorer].model_name for run in runs for scorer in run.scores)
    return [f"The scores are from {join_words(list(names))}."] if names else []


def without_empty_groups(groups: list[Group]) -> list[Group]:
    return [(name, rows) for name, rows in groups if rows]


def training_note(runs: list[OrderingRun]) -> list[str]:
    """Return the note on the percentage of the training, if a heading shows one."""
    percents = (run.training_percent(scorer) for run in runs for scorer in run.trained)
    return [TRAINING_NOTE] if any(percents) else []


def seeds_note(runs: list[OrderingRun]) -> list[str]:
    """Return the note on spreads, if a scorer has several seeds."""
    return [SEEDS_NOTE] if has_several_seeds(runs) else []


def has_several_seeds(runs: list[OrderingRun]) -> bool:
    return any(len(scorer.seeds) > 1 for run in runs for scorer in run.scorers.values())


def group_heading(run: OrderingRun, subset: str, scorer: str | None = None) -> str:
    """Return the heading of a group of rows, such as "NIPS (n = 402; 16% of the training)".

    `scorer` is given if the rows all belong to it. It is named if the dataset has other scorers.
    """
    count = run.subset_mask(subset, scorer).sum()
    details = f"n = {count:,}"
    if subset == "cyclic":
        details += f", {count / run.subset_mask('all').sum():.2%}"
    if scorer and (percent := run.training_percent(scorer)):
        details += f"; {format_percent(percent)} of the training"
    if scorer and len(run.scores) > 1:
        return f"{run.title}: {run.scorer_label(scorer)} ({details})"
    return f"{run.title} ({details})"


def method_rows(run: OrderingRun, scorer: str, methods: tuple[Method, ...]) -> Iterator[Row]:
    """Yield a scorer's rows, whether or not they were run: `methods`, then the user's decoders.

    The scorer's main decoder and `reranked` come between those if it is not the paper's kind of
    scorer, if it ran `joint`, or if none of `methods` ran. Imported predictions follow the first
    scorer's rows. Only the paper's kind of scorer gets the paper's row names.
    """
    is_bertsp = run.scorers[scorer].is_bertsp
    baselines = {
        "†": System(scorer, "toposort", "reverse"),
        "‡": System(scorer, "toposort", "shuffled"),
    }
    paper_systems = []
    for name, decoder, numbering in methods:
        system = System(scorer, decoder, numbering)
        paper_systems.append(system)
        if not is_bertsp:
            name = decoder_name(decoder)
            if decoder == "toposort":
                name += f", {numbering}"
        yield Row(name, system, {} if decoder == "toposort" else baselines)
    others = user_decoder_systems(run, scorer)
    main = run.default_system(scorer)
    if not is_bertsp or main.decoder == "joint" or not any(map(run.has, paper_systems)):
        others = [main, System(scorer, RERANKED), System(scorer, THOROUGH), *others]
    if scorer == run.first_scorer:
        others += given_systems(run)
    for system in dict.fromkeys(others):
        if system not in paper_systems:
            is_given = system.decoder == GIVEN
            name = run.system_name(system) if is_given else decoder_name(system.decoder)
            yield Row(name, system, baselines)


def user_decoder_systems(run: OrderingRun, scorer: str) -> list[System]:
    """Return the systems that combine a scorer with a decoder of the user's."""
    return [s for s in run.fair_systems(scorer) if s.decoder not in (*BUILT_IN, GIVEN)]


def given_systems(run: OrderingRun) -> list[System]:
    """Return the user's imported predictions and replies."""
    return [run.default_system(scorer) for scorer in run.scorers if scorer not in run.scores]


def extra_systems(run: OrderingRun) -> list[System]:
    """Return the first scorer with each of the user's decoders, and each other scorer's system."""
    others = [run.compared_system(scorer) for scorer in run.scorers if scorer != run.first_scorer]
    return user_decoder_systems(run, run.first_scorer) + others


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
            text = f"{means[i]:z.{digits}f}"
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
