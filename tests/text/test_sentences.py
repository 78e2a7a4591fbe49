"""Splitting paragraphs into sentences, and prose into units."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from project import ROOT
from sentorder.support.errors import InputError
from sentorder.text.prose import split_prose
from sentorder.text.sentences import parse_language_code, segment, split_sentences

# Each line is a paragraph, with " | " between its sentences.
CASES = (ROOT / "tests/cases/splitting.txt").read_text("utf-8").splitlines()
PIECES = st.sampled_from(
    [*"\"'()[]“”.?!。 \t", ". ", "Dr. ", "a ", "Word ", "1. ", "[4]", "é", "😀"]
)


@pytest.mark.parametrize("case", CASES, ids=range(len(CASES)))
def test_hard_cases_are_split_correctly_in_user_files_and_in_corpora(case):
    gold = case.split(" | ")
    paragraph = " ".join(gold)
    assert split_prose(paragraph) == gold
    assert split_sentences(paragraph) == gold


@given(st.lists(PIECES, max_size=30).map("".join))
def test_splitting_loses_no_characters(text):
    assert "".join(segment(text)) == text
    rejoined = "".join(split_prose(text))
    assert "".join(rejoined.split()) == "".join(text.split())  # ignoring whitespace


@pytest.mark.parametrize(
    ("language", "gold"),
    [
        ("de", ["Am 5. Mai kam er.", "Der 3. Versuch gelang z. B. sofort.", "„Ja. Gut.“", "Ende."]),
        ("fr", ["Il a dit : « Je pars. »", "Elle reste."]),
        ("kk", ["A.\xa0Ол келді.", "Біз кеттік."]),  # noqa: RUF001
        ("zh", ["我来了。", "他说：「好。走吧。」", "他走了。"]),  # noqa: RUF001
    ],
)
def test_other_languages_are_split_by_their_own_conventions(language, gold):
    separator = "" if language == "zh" else " "
    assert split_prose(separator.join(gold), language) == gold


def test_a_language_code_is_normalized_or_rejected():
    assert parse_language_code("DE_at") == "de"
    with pytest.raises(InputError, match="'german' is not a language code"):
        parse_language_code("german")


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
def test_wrapped_lines_are_joined_and_list_items_stay_separate(prose, units):
    assert split_prose(prose) == units
