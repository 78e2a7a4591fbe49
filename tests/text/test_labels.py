"""Finding and stripping list markers and exam labels."""

import pytest

from sentorder.text.labels import label_ranks, strip_labels

# Each case is the labels of three sentences, separated by "|".
LABEL_CASES = [
    "2. |1. |3. ",
    "(b) |(a) |(c) ",
    "Q: |P: |R: ",
    "ii) |i) |iii) ",
    "- |- |- ",
    "•|•|•",
    "Step 2: |Step 1: |Step 3: ",
    "[1] |[2] |[3] ",
    "1.|2.|3.",
    "<S0> |<S2> |<S1> ",
    "1. A. |B. |C. ",
    "P : |Q : |R : ",
    "A - |B - |C - ",
    "A.|B.|C.",
    "**1.** |**2.** |**3.** ",
    "Step 1 |Step 2 |Step 3 ",
    "1、|2、|3、",
    "\uff081\uff09|\uff082\uff09|\uff083\uff09",
    "\uf0b7 |\uf0b7 |\uf0b7 ",
    "S1: |P. |Q. ",
    "|B. |A. ",
    "|1. |4. ",
    "① |② |③ ",
    "1\t|2\t|3\t",
    "- [ ] |- [x] |- [ ] ",
]


@pytest.mark.parametrize("labels", LABEL_CASES)
def test_labels_are_stripped(labels):
    sentences = ["We mix.", "It rises.", "We bake."]
    units = [label + text for label, text in zip(labels.split("|"), sentences, strict=True)]
    stripped = strip_labels(units)
    assert stripped[1:] == sentences[1:]
    if not labels.startswith("S1"):  # the only label of its style, so it may stay
        assert stripped[0] == sentences[0]


@pytest.mark.parametrize(
    "units",
    [
        ["A. Smith left.", "J. Rye came.", "We ate."],
        ["3. Mai war kalt.", "5. Mai war warm.", "Ende gut."],
        ["E. coli grew.", "D. melanogaster did not."],
        ["3.5 kg is enough.", "2.5 kg is not."],
        ["A dog ran.", "I left.", "1990 was hot."],
        ["-5 degrees is cold.", "*Very* cold."],
        ["10:30 came.", "11:45 went."],
    ],
)
def test_text_that_only_resembles_a_label_is_kept(units):
    assert strip_labels(units) == units


@pytest.mark.parametrize(
    "values",
    [
        "i ii iii iv v vi vii viii ix x",
        "IV V VI",
        "8 9 10 11",
        "2.8 2.9 2.10 10.1",
        "h i j",
        "v w x",
    ],
)
def test_labels_are_ranked_in_the_order_in_which_they_count(values):
    units = [f"({value}) We went on." for value in reversed(values.split())]
    assert label_ranks(units) == list(reversed(range(len(units))))
