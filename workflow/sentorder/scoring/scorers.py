"""The table of scorers: for each, its training function and its class."""

from typing import NamedTuple


class Scorer(NamedTuple):
    trainer: str
    model: str

    @property
    def module(self) -> str:
        return self.model.partition(":")[0]


SCORERS = {
    "pair": Scorer("sentorder.scoring.pair_training:train", "sentorder.scoring.pair:PairScorer"),
    "set": Scorer("sentorder.scoring.set_training:train", "sentorder.scoring.set:SetScorer"),
}
