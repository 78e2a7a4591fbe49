"""What a reader calls the things that the code names."""

from sentorder.decoding.decoders import RERANKED
from sentorder.evaluation.metrics import WINDOWS
from sentorder.scoring.scorers import SCORERS

DECODERS = {
    "toposort": "Topological sort",
    "approx": "TSP, approximate",
    "atsp": "TSP, exact",
    "ensemble": "TSP, ensemble",
    "lop": "Linear ordering",
    "joint": "Joint",
    RERANKED: "Reranked",
    "exact": "Branch and bound",
    "color_coding": "Color-coding",
    "ilp": "ILP",
    "select_then_order": "Select, then order",
}
METRICS = {"pmr": "PMR", "acc": "ACC", "tau": "TAU", "rouge_s": "R-S", "lcs": "LCS"}
METRICS |= {"first": "First", "last": "Last"} | {f"window_{w}": f"W={w}" for w in WINDOWS}


def decoder_name(decoder: str) -> str:
    return DECODERS.get(decoder, decoder.replace("beam_", "Beam "))


def percent(share: float) -> str:
    """Keep two digits of a share however small."""
    return f"{share:.0f}%" if share >= 10 else f"{share:.2g}%"


def scorer_name(scorer: str) -> str:
    return SCORERS[scorer].label if scorer in SCORERS else scorer
