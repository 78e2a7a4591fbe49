import pytest
from hypothesis import given
from hypothesis import strategies as st

from project import ROOT
from sentorder.support.errors import InputError
from sentorder.text.labels import unlabelled
from sentorder.text.prose import sentences_of
from sentorder.text.sentences import known_language, segment, split_sentences

CASES = (ROOT / "tests/cases/splitting.txt").read_text("utf-8").splitlines()
PIECES = st.sampled_from(
    [*"\"'()[]“”.?!。 \t", ". ", "Dr. ", "a ", "Word ", "1. ", "[4]", "é", "😀"]
)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_hard_cases_in_users_files_and_in_corpora(case):
    gold = case.split(" | ")
    assert sentences_of(" ".join(gold)) == split_sentences(" ".join(gold)) == gold


@given(st.lists(PIECES, max_size=30).map("".join))
def test_no_character_is_lost(text):
    assert "".join(segment(text)) == text
    assert "".join("".join(sentences_of(text)).split()) == "".join(text.split())


@pytest.mark.parametrize(
    ("language", "gold"),
    [
        ("de", ["Am 5. Mai kam er.", "Der 3. Versuch gelang z. B. sofort.", "„Ja. Gut.“", "Ende."]),
        ("fr", ["Il a dit : « Je pars. »", "Elle reste."]),
        ("kk", ["A.\xa0Ол келді.", "Біз кеттік."]),  # noqa: RUF001
        ("zh", ["我来了。", "他说：「好。走吧。」", "他走了。"]),  # noqa: RUF001
    ],
)
def test_other_languages(language, gold):
    assert sentences_of((" " * (language != "zh")).join(gold), language) == gold


def test_language_codes():
    assert known_language("DE_at") == "de"
    with pytest.raises(InputError, match="'german' is no language code"):
        known_language("german")


@pytest.mark.parametrize(
    ("prose", "units"),
    [
        (
            "A well-\nknown pre-\nand post-\nWar sur\xad\nvey.",
            ["A well-known pre- and post-War survey."],
        ),
        ("Heat the oven\nMix it.\nPut the lid on", ["Heat the oven", "Mix it.", "Put the lid on"]),
        (
            "Ein neuer\nPlan kam. Er gilt für\nSchulen.",
            ["Ein neuer Plan kam.", "Er gilt für Schulen."],
        ),
        ("A thous-\nand to-\nken-\nizers.", ["A thousand tokenizers."]),
        ("heat the oven\nmix it", ["heat the oven", "mix it"]),
        ("Steps:\n1) Heat the\n   oven\n2) Mix", ["Steps:", "1) Heat the oven", "2) Mix"]),
        ("- Heat. Wait.\n- Mix.", ["- Heat. Wait.", "- Mix."]),
        (
            "We took the early train that goes up to\nLeeds.",
            ["We took the early train that goes up to Leeds."],
        ),
        ("A title\n\nIt begins.", ["A title", "It begins."]),
    ],
    ids=range(9),
)
def test_lines(prose, units):
    assert sentences_of(prose) == units


@pytest.mark.parametrize(
    "labels",
    [
        *("2. |1. |3. ", "(b) |(a) |(c) ", "Q: |P: |R: ", "ii) |i) |iii) ", "- |- |- ", "•|•|•"),
        *("Step 2: |Step 1: |Step 3: ", "[1] |[2] |[3] ", "1.|2.|3.", "<S0> |<S2> |<S1> "),
        *(
            "1. A. |B. |C. ",
            "P : |Q : |R : ",
            "A - |B - |C - ",
            "A.|B.|C.",
            "**1.** |**2.** |**3.** ",
        ),
        *(
            "Step 1 |Step 2 |Step 3 ",
            "1、|2、|3、",
            "\uff081\uff09|\uff082\uff09|\uff083\uff09",
            "\uf0b7 |\uf0b7 |\uf0b7 ",
        ),
        *(
            "S1: |P. |Q. ",
            "|B. |A. ",
            "|1. |4. ",
            "① |② |③ ",
            "1\t|2\t|3\t",
            "- [ ] |- [x] |- [ ] ",
        ),
    ],
)
def test_labels_come_off(labels):
    bare = ["We mix.", "It rises.", "We bake."]
    found = unlabelled([label + s for label, s in zip(labels.split("|"), bare, strict=True)])
    assert found[1:] == bare[1:] and (found[0] == bare[0] or labels.startswith("S1"))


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
def test_what_only_looks_like_a_label_stays(units):
    assert unlabelled(units) == units
