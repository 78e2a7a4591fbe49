"""The registry of pairwise decoders, by import path, so that a job loads only those it runs."""

PAIRWISE = {
    "toposort": "sentorder.decoding.pairwise.toposort:toposort",
    "approx": "sentorder.decoding.pairwise.approx:approx",
    "atsp": "sentorder.decoding.pairwise.atsp:atsp",
    "ensemble": "sentorder.decoding.pairwise.atsp:ensemble",
    "lop": "sentorder.decoding.pairwise.lop:lop",
    "joint": "sentorder.decoding.pairwise.joint:joint",
}
# The function that gives the probability of the best order under `joint`.
JOINT_CONFIDENCE = "sentorder.decoding.pairwise.joint:best_order_probability"
# The decoder in which a language model chooses among the best orders of `joint` or `lop`.
RERANKED = "reranked"
# The same, with a longer shortlist whose best orders a larger language model rereads.
THOROUGH = "thorough"
BUILT_IN = (*PAIRWISE, RERANKED, THOROUGH)
