"""Files that people in this field bring, from tests/cases/, and others of the same kinds."""

import json
import shutil
from pathlib import Path

import pytest

from project import ROOT
from sentorder import Orderer
from sentorder.corpora.readers.own_files import Options, read
from sentorder.support.errors import InputError

STORM = ["A storm hit the harbour on Monday.", "It sank two boats."]
STORM += ["Divers raised them on Friday.", "Both will be repaired."]


@pytest.fixture(autouse=True)
def cases(sentorder):
    shutil.copytree(ROOT / "tests/cases", ".", dirs_exist_ok=True)


@pytest.fixture
def ordered(sentorder, tiny_model):
    def run(file, *arguments):
        output = sentorder("order", file, "-m", tiny_model, "--json", *arguments)
        return list(map(json.loads, output.splitlines()))

    return run


def for_training(file, text=None, **options):
    if text:
        Path(file).write_text(text)
    return [list(d.sentences) for d in read({"train": Path(file)}, Options(**options))]


def measured(sentorder, *arguments):
    row = json.loads(sentorder("evaluate", *arguments, "--json"))["results"][0]
    return row["documents"], round(row["pmr"], 2), round(row["tau"], 4)


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("shuffled_with_answers/a_right.jsonl --gold shuffled_with_answers/a.csv", (3, 100, 1)),
        ("numbered_steps/a_pred.txt --gold numbered_steps/a.txt", (2, 0, -1)),
        ("jumble_labels/a_plain.txt --gold jumble_labels/a.txt", (3, 100, 1)),
        ("jumble_answers/a.txt --gold jumble_answers/a_gold.txt", (3, 100, 1)),
        ("nseg_pred/a.txt", (3, 66.67, 0.8889)),
        ("rebart_markers/a.jsonl", (3, 66.67, 0.8889)),
        ("rebart_degenerate/a.jsonl --repair", (3, 33.33, -0.3333)),
        ("stack_results/a.tsv", (3, 100, 1)),
    ],
)
def test_evaluate(sentorder, arguments, expected):
    assert measured(sentorder, *arguments.split()) == expected


@pytest.mark.parametrize(
    "line",
    [
        "BDAC",
        "b, d, a, c",
        "B-D-A-C",
        "7. BDAC",
        "QSPR",
        "2413",
        "2-4-1-3",
        "B > D > A > C",
        "Q1. BDAC",
        "11\tBDAC",
        "Answer: BDAC",
        "CEBD",
        "11\t1 3 0 2",
    ],
)
def test_an_order_however_it_is_written(sentorder, line):
    Path("a.txt").write_text(f"{line}\n")
    Path("gold.txt").write_text("1 3 2 0\n")
    assert measured(sentorder, "a.txt", "--gold", "gold.txt") == (1, 0, 0.6667)


def test_a_submission_of_numbered_answers(sentorder):
    rows = "".join(f"T{n},3,2,0,1\n" for n in range(3))
    Path("mine.csv").write_text(f"ID,answer_0,answer_1,answer_2,answer_3\n{rows}")
    assert measured(sentorder, "mine.csv", "--gold", "shuffled_with_answers/a.csv") == (
        3,
        0,
        0.6667,
    )


@pytest.mark.parametrize("gold", ["0 1 2 3", "3 1 0 2"])
def test_a_repair_owes_nothing_to_the_numbering(sentorder, gold):
    Path("a.jsonl").write_text(json.dumps({"gold": gold, "pred": gold[0]}))
    assert measured(sentorder, "a.jsonl", "--repair") == (1, 0, 0)


def test_training_gets_the_right_order_and_no_label():
    assert for_training("shuffled_with_answers/a.csv")[0] == STORM
    assert for_training("shuffled_with_answers/train30.csv")[0][-1].startswith("Finally")
    assert for_training("rebart_markers/data_a.jsonl")[0][0].startswith("Police shut")
    assert for_training("stack_data/a.tsv")[0] == STORM
    assert for_training("numbered_steps/a.txt")[1] == [
        "Boil the water.",
        "Add the rice.",
        "Drain it well.",
    ]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "sentence1,sentence2,sentence3,Answer\nTwo.,Three.,One.,3 1 2"),
        ("a.csv", "Sentence 1;Sentence 2;Sentence 3;Correct order\nTwo.;Three.;One.;CAB"),
        (
            "a.csv",
            "sent_0,sent_1,sent_2,sent_3,answer_0,answer_1,answer_2,answer_3\nTwo.,,Three.,One.,3,0,2,",
        ),
        ("a.jsonl", '{"sentences": ["A. Two.", "B. Three.", "C. One."], "gold": [2, 0, 1]}'),
        ("a.jsonl", '{"text": "Two. Three. One.", "answer": ["One.", "Two.", "Three."]}'),
        ("a.tsv", "d7\tOne.\tTwo.\tThree."),
        ("a.csv", "My stories\nOne.,Two.,Three."),
        ("a.tsv", "story_a\tTwo.\tThree.\tOne.\t2 0 1"),
        ("a.csv", 'text,answer\n"B. One.\nC. Two.\nA. Three.",BCA'),
        ("a.txt", "A.\nTwo.\nB.\nThree.\nC.\nOne.\nAnswer: CAB"),
        (
            "a.jsonl",
            '{"sentences": ["One.", "Two.", "Three."], "shuffled": ["Two."], "gold": [2, 0, 1]}',
        ),
    ],
    ids=range(11),
)
def test_other_answers_and_tables_with_no_header(name, text):
    assert for_training(name, text) == [["One.", "Two.", "Three."]]


@pytest.mark.parametrize(
    ("text", "column"),
    [
        ("sentence1,sentence2,label\nTwo.,One.,1 0", "label"),
        ("sentence1,sentence2,rank1,rank2\nTwo.,One.,2,1", "rank"),
        ("id,sentence,order\n1,Two.,2\n1,One.,1", "order"),
        ("text,target\nTwo. One.,One. Two.", "target"),
    ],
)
def test_a_column_that_may_be_the_answer_is_refused_until_it_is_settled(text, column):
    with pytest.raises(InputError, match=f"`{column}` looks like an order"):
        for_training("a.csv", text)
    assert for_training("a.csv", answer="none") == [["Two.", "One."]]
    if column != "order":
        assert for_training("a.csv", answer=column) == [["One.", "Two."]]


def test_an_answer_that_is_no_order_is_named(caplog):
    assert for_training("a.csv", "text,answer\nTwo. One.,Paris") == [["Two.", "One."]]
    assert "`answer` in a.csv holds no orders" in caplog.text


@pytest.mark.parametrize("cell", [20240131, "random", "2024-01-31 09:30", [1, 2, 0]])
def test_a_note_on_the_shuffle_does_not_hide_the_answer(cell):
    row = {"sentences": ["Two.", "Three.", "One."], "answer": [2, 0, 1], "shuffle": cell}
    assert for_training("a.jsonl", json.dumps(row)) == [["One.", "Two.", "Three."]]


def test_no_row_of_a_table_is_skipped_in_silence():
    rows = "It began,It went on.\nIt began.,It went on.\nIt rose.,It fell."
    assert len(for_training("a.csv", rows)) == 3
    assert len(for_training("a.tsv", 'We met.\t"We shall fight.\nWe shall win."\tWe left.')) == 2
    with pytest.raises(InputError, match="no column `text`"):
        for_training("a.tsv", "pmid\ttitle\tbody\n1\tIt is a title.\tIt is a body.\n2\tA b.\tC d.")
    assert len(for_training("a.csv", "text,answer\nOne. Two.,12\nOne. Two.,7\nOne. Two.,40")) == 3


@pytest.mark.parametrize(
    ("name", "text", "gold", "flags"),
    [
        ("a.csv", "id,answer\ny,0 1 2\nx,2 0 1", "id,answer\nx,2 0 1\ny,0 1 2", []),
        ("a.csv", "2,0,1\n0,1,2", "gold\n2 0 1\n0 1 2", []),
        ("a.csv", "prediction,target\n2 0 1,2 0 1", None, []),
        ("a.jsonl", '{"pred": ["Alpha 1.", "Beta 2."]}', "text\nAlpha 1. Beta 2.", ["--repair"]),
        ("a.txt", "BCA", 'text\n"B. One.\nC. Two.\nA. Three."', []),
    ],
    ids=range(5),
)
def test_right_predictions_are_found_right(sentorder, name, text, gold, flags):
    Path(name).write_text(text)
    Path("gold.csv").write_text(gold or "")
    assert measured(sentorder, name, *flags, *["--gold", "gold.csv"] * bool(gold))[1:] == (100, 1)


def test_a_blank_prediction_is_a_wrong_one(sentorder):
    Path("a.txt").write_text("0 1\n\n0 1\n")
    Path("gold.txt").write_text("0 1\n" * 3)
    assert measured(sentorder, "a.txt", "--gold", "gold.txt", "--repair") == (3, 66.67, 0.3333)


def test_a_quotation_that_spans_rows_or_cells_of_a_tsv():
    quotation = ['"Stop there.', "Wait for me.", 'Now go."']
    assert for_training("a.tsv", "id\tsentence\n" + "".join(f"1\t{s}\n" for s in quotation)) == [
        quotation
    ]
    assert for_training("a.tsv", "\t".join([*quotation, "He went."])) == [[*quotation, "He went."]]


def test_labels_never_reach_the_model_and_stay_in_the_output(ordered, tiny_model):
    labelled, plain = (ordered(f"jumble_labels/{name}.txt") for name in ("a", "a_plain"))
    for ours, theirs in zip(labelled, plain, strict=True):
        assert (ours["order"], ours["confidence"]) == (theirs["order"], theirs["confidence"])
        assert [sentence[0] for sentence in ours["sentences"]] == ["ABCD"[i] for i in ours["order"]]
    model, twins = Orderer.load(tiny_model), ["1. we mix .", "2. we mix .", "3. first salt ."]
    assert model.order(twins).sentences == model.order(twins[::-1]).sentences


def test_a_summary_of_steps_holds_whole_steps(sentorder, tiny_model):
    summary = sentorder("summarize", "numbered_steps/a.txt", "-m", tiny_model).splitlines()
    assert len(summary) == 4 and set(summary) < set(
        Path("numbered_steps/a.txt").read_text().split("\n")
    )


def test_ids_are_kept(ordered):
    assert [d["id"] for d in ordered("roc_ids/a.csv")] == ["k-07f", "k-17f", "k-27f"]
    Path("a.csv").write_text("id,sentence\nm²,a\nm²,b\nm2,c\nm2,d", "utf-8")
    assert [d["id"] for d in ordered("a.csv")] == ["m²", "m2"]
    Path("a.csv").write_text("user_id,paper_id,text\nu,p1,A. B.\nu,p2,C. D.")
    assert [d["id"] for d in ordered("a.csv")] == ["p1", "p2"]


@pytest.mark.parametrize(
    ("file", "count", "one"),
    [
        ("line_steps_cell/a.csv", 3, "Mix the flour and butter"),
        ("citation/a.txt", 2, "The drift is given by Eq. (4) of that paper."),
        ("units/a.txt", 3, "Weigh out 3 lbs. of plums."),
        ("stray_quote/a.txt", 5, "They toured for years."),
        ("emoticon/a.txt", 5, "The lamp works."),
        ("footnote/a.txt", 4, "Tolls ended in 1990.[citation needed]"),
        ("pdf_hyphen/a.txt", 2, "The survey covered several valleys in the north."),
    ],
)
def test_units(ordered, file, count, one):
    sentences = ordered(file, "--layout", "paragraphs")[0]["sentences"]
    assert len(sentences) == count and one in sentences


def test_the_language_of_a_command_and_of_a_corpus(ordered):
    text = "Am 5. Mai kam er. Dann ging er."
    assert len(for_training("a.txt", text, language="de")[0]) == 2
    assert len(ordered("a.txt", "--layout", "lines", "--language", "de")[0]["order"]) == 2
    assert len(ordered("a.txt", "--layout", "lines")[0]["order"]) == 3
