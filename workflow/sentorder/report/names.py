"""Display names of decoders, scorers, metrics and table columns. CSV files keep the raw names."""

from collections.abc import Callable
from dataclasses import replace

from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.evaluation.metrics import WINDOWS
from sentorder.evaluation.predictions import GIVEN
from sentorder.report.rendering.table import Table
from sentorder.scoring.scorers import SCORERS

# A decoder is shown under the name that selects it, apart from case and punctuation.
DECODER_NAMES = {
    "toposort": "Toposort",
    "approx": "Approx",
    "atsp": "ATSP",
    "ensemble": "Ensemble",
    "lop": "LOP",
    "joint": "Joint",
    RERANKED: "Reranked",
    THOROUGH: "Thorough",
    "exact": "Exact",
    "color_coding": "Color-coding",
    "ilp": "ILP",
    "select_then_order": "Select then order",
    # Baselines and variants in the tables of titles and summaries.
    "exact_default_length": "Exact, default length",
    "reranked_default_length": "Reranked, default length",
    "composed": "Composed",
    "tf_idf": "TF-IDF",
    "lead": "Lead",
    "lead_of_each": "Lead of each",
    "oracle": "Oracle",
}
# The column headers of the BerTSP paper.
METRIC_NAMES = {
    "pmr": "PMR",
    "acc": "ACC",
    "tau": "TAU",
    "rouge_s": "R-S",
    "lcs": "LCS",
    "first": "First",
    "last": "Last",
    **{f"window_{size}": f"W={size}" for size in WINDOWS},
}
# Parts of column names that are spelled differently in a header, in the order of replacement.
SPELLINGS = {
    "rouge 1": "ROUGE-1",
    "rouge 2": "ROUGE-2",
    "rouge l": "ROUGE-L",
    "rouge s": "ROUGE-S",
    "pmr": "PMR",
    "acc": "ACC",
    "lcs": "LCS",
    "se": "SE",
    "cpu": "CPU",
    "indexing": "numbering",
    "percent": "(%)",
}


def decoder_name(decoder: str) -> str:
    """Return the display name of a decoder. A user's own decoder keeps its name."""
    return DECODER_NAMES.get(decoder, decoder.replace("beam_", "Beam "))


def scorer_name(scorer: str) -> str:
    """Return the display name of a scorer. A user's own scores keep their name."""
    return SCORERS[scorer].label if scorer in SCORERS else scorer


def column_title(column: str) -> str:
    """Return a column's name as a header, so that `reranked_pmr` becomes "Reranked PMR"."""
    padded = f" {column.replace('_', ' ')} "
    for words, spelling in SPELLINGS.items():
        padded = padded.replace(f" {words} ", f" {spelling} ")
    title = padded.strip()
    return title if len(title) == 1 else title[0].upper() + title[1:]


def with_display_names(table: Table, datasets: dict[str, str], scorers: dict[str, str]) -> Table:
    """Return a table that shows display names in its header and cells.

    `datasets` and `scorers` map the names in `params.yaml` to their labels.
    """

    def scorer_label(name: str) -> str:
        return scorers.get(name) or scorer_name(name)

    def baseline_label(name: str) -> str:
        """Label a baseline, which is either a decoder or "scorer decoder numbering"."""
        if " " not in name:
            return decoder_name(name)
        scorer, decoder, numbering = name.split()
        if decoder == GIVEN:
            return scorer_label(scorer)
        return f"{scorer_label(scorer)}: {decoder_name(decoder)}, {numbering}"

    labelers: dict[str, Callable[[str], str]] = {
        "dataset": lambda name: datasets.get(name, name),
        "scorer": scorer_label,
        "decoder": decoder_name,
        "baseline": baseline_label,
        "metric": column_title,
        "chosen_by": column_title,
    }
    headers = {column: column_title(column) for column in table.rows}
    return replace(table, headers=headers | table.headers, labelers=labelers)


def format_percent(value: float) -> str:
    """Format a percentage with two significant digits, however small it is."""
    return f"{value:.0f}%" if value >= 10 else f"{value:.2g}%"
