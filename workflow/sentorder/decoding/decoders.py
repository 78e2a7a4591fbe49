"""The table of pairwise decoders. It imports none, so a job loads only the one that it runs."""

from typing import NamedTuple


class Decoder(NamedTuple):
    function: str
    borrows: tuple[str, ...] = ()  # the decoders whose modules it imports

    @property
    def module(self) -> str:
        return self.function.partition(":")[0]


PAIRWISE = {
    "toposort": Decoder("sentorder.decoding.pairwise.toposort:toposort"),
    "approx": Decoder("sentorder.decoding.pairwise.approx:approx"),
    "atsp": Decoder("sentorder.decoding.pairwise.atsp:atsp", ("approx",)),
    "ensemble": Decoder("sentorder.decoding.pairwise.atsp:ensemble", ("approx",)),
    "lop": Decoder("sentorder.decoding.pairwise.lop:lop"),
    "joint": Decoder("sentorder.decoding.pairwise.joint:joint", ("lop",)),
}
RERANKED = "reranked"  # the best orders of `joint` or `lop`, and then a language model's choice
BUILT_IN = (*PAIRWISE, RERANKED)
