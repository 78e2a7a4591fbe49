"""The table of pairwise decoders. It imports none, so a job loads only the one that it runs."""

PAIRWISE = {
    "toposort": "sentorder.decoding.pairwise.toposort:toposort",
    "approx": "sentorder.decoding.pairwise.approx:approx",
    "atsp": "sentorder.decoding.pairwise.atsp:atsp",
    "ensemble": "sentorder.decoding.pairwise.atsp:ensemble",
    "lop": "sentorder.decoding.pairwise.lop:lop",
    "joint": "sentorder.decoding.pairwise.joint:joint",
}
JOINT_CONFIDENCE = "sentorder.decoding.pairwise.joint:confidence_of_best"
RERANKED = "reranked"  # the best orders of `joint` or `lop`, and then a language model's choice
BUILT_IN = (*PAIRWISE, RERANKED)
