import csv
import json
from itertools import permutations
from pathlib import Path

import pytest

from samples import as_text, btsort_file, recipes

# The first is predicted exactly, and the second with one of its three pairs swapped.
GOLD = [[2, 0, 1], [1, 2, 0]]
PREDICTED = [[2, 0, 1], [2, 1, 0]]
SENTENCES = [["a .", "b .", "c ."], ["d .", "e .", "f ."]]


def json_lines(rows):
    return "".join(json.dumps(row) + "\n" for row in rows)


def index_lines(orders, start=0, end=""):
    return "".join(" ".join(str(i + start) for i in order) + f"{end}\n" for order in orders)


def texts(orders):
    return [[document[i] for i in order] for document, order in zip(SENTENCES, orders, strict=True)]


REBART = [
    {"shuf_sents": s, "orig_sents": list(map(str, g))} for s, g in zip(SENTENCES, GOLD, strict=True)
]
GENERATED = zip(
    *(index_lines(orders, end=" <eos>").splitlines() for orders in (GOLD, PREDICTED)), strict=True
)
FILES = {
    "rebart.jsonl": json_lines(REBART),
    "gold.txt": index_lines(GOLD),
    "gold text.txt": as_text(texts(GOLD)),
    "indices.txt": index_lines(PREDICTED),
    "from one.txt": index_lines(PREDICTED, 1),
    "lists.jsonl": json_lines(PREDICTED),
    "text.txt": as_text(texts(PREDICTED)),
    "both.jsonl": json_lines(r | {"order": p} for r, p in zip(REBART, PREDICTED, strict=True)),
    "generated.jsonl": json_lines({"gold": g, "predictions": [p]} for g, p in GENERATED),
    "table.csv": "Gold;Prediction\n2 0 1;2 0 1\n1 2 0;2 1 0\n",
    "positions.txt": "0 1 2\n1 0 2\n",
    "broken.txt": "2 0 1\n2 2 1 7\n",
    "garbled.jsonl": json_lines({"order": order} for order in ([2, 0], "2 1 -1 <S>")),
    "test_results_mine.jsonl": json_lines(
        {"shuf_sents": s, "order": p} for s, p in zip(SENTENCES, PREDICTED, strict=True)
    ),
}


@pytest.fixture
def evaluate(sentorder):
    for name, content in FILES.items():
        Path(name).write_text(content)

    def run(*arguments):
        return json.loads(sentorder("evaluate", *arguments, "--json"))

    return run


@pytest.mark.parametrize(
    "arguments",
    [
        *((name, "--gold", "rebart.jsonl") for name in ("indices.txt", "from one.txt", "text.txt")),
        ("lists.jsonl", "--gold", "gold.txt"),
        ("garbled.jsonl", "--gold", "gold.txt", "--repair"),
        ("test_results_mine.jsonl", "--gold", "gold text.txt"),
        ("text.txt", "--gold", "gold text.txt"),
        ("broken.txt", "--gold", "rebart.jsonl", "--repair"),
        *([name] for name in ("both.jsonl", "generated.jsonl", "table.csv", "positions.txt")),
    ],
)
def test_predictions_in_every_form(evaluate, arguments):
    (row,) = evaluate(*arguments)["results"]
    assert (row["pmr"], row["tau"], row["acc"]) == pytest.approx((50, 2 / 3, 400 / 6))


def test_a_numbering_that_gives_the_answer_away_is_named(evaluate):
    assert evaluate("both.jsonl")["numbering"] == {"input_order_tau": pytest.approx(-1 / 3)}
    assert "gives the answer away" not in evaluate("positions.txt")["notes"][-1]
    Path("many.txt").write_text(FILES["positions.txt"] * 5)
    assert "gives the answer away" in evaluate("many.txt")["notes"][-1]


def test_a_model_and_its_own_output(evaluate, sentorder, tiny_model):
    documents = recipes(4, 3)
    rows = [{"shuf_sents": d[::-1], "orig_sents": list(range(len(d)))[::-1]} for d in documents]
    Path("test.jsonl").write_text(json_lines(rows))
    found = evaluate("test.jsonl", "--model", tiny_model)
    assert [row["pmr"] for row in found["results"]] == [100] * 3
    assert found["numbering"] == {"set_tau_spread": 0}
    Path("right.txt").write_text(as_text(documents))
    sentorder("order", "test.jsonl", "-m", tiny_model, "--json", "-o", "ours.jsonl")
    for gold in ("test.jsonl", "right.txt"):
        assert evaluate("ours.jsonl", "--gold", gold)["results"][0]["pmr"] == 100


def test_bertsps_two_files_each_serve_their_own_decoders(evaluate, sentorder):
    Path("run").mkdir()
    cycle = [(0, 1, 2), (1, 2, 2), (0, 2, -2)]
    right = [(a, b, 2 if a < b else -2) for a, b in permutations(range(3), 2)]
    for name, rows in {"TopoSort": cycle, "TSP": right}.items():
        lines = (f"1-3-{len(rows)}\ts{a}\ts{b}\t1\t{a}\t{b}\t0\t{x}\t1\n" for a, b, x in rows)
        Path(f"run/test_results_{name}.tsv").write_text("".join(lines))
    found = evaluate("run", "--subset", "cyclic")
    pmr = {(row["system"], row["indexing"]): row["pmr"] for row in found["results"]}
    assert (pmr["toposort", "correct"], pmr["toposort", "reverse"]) == (100, 0)
    assert pmr["atsp", "correct"] == pmr["atsp", "reverse"] == 100
    assert found["numbering"]["lop_tau_spread"] == 0 < found["numbering"]["toposort_tau_spread"]
    assert "toposort depends on the numbering" in sentorder(
        "evaluate", "run", "--indexing", "reverse"
    )
    assert "no acyclic document" in sentorder("evaluate", "run", "--subset", "acyclic", fails=True)


def test_the_reference_scores(evaluate, shared):
    with (shared / "reference/btsort_nips_expected.tsv").open() as table:
        rows = [row for row in csv.DictReader(table, delimiter="\t") if row["subset"] == "all"]
    results = evaluate(shared / "reference/btsort_nips_logits.tsv")["results"]
    found = {(row["system"], row["indexing"]): row for row in results}
    for row in rows:
        ours = found[row["decoder"], row["indexing"].replace("any", "shuffled")]
        for metric in ("documents", "pmr", "acc", "tau"):
            assert ours[metric] == pytest.approx(float(row[metric]), abs=0.001)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["broken.txt", "--gold", "gold.txt"], "broken.txt, line 2: the order does not list"),
        (["text.txt", "--gold", "gold.txt"], "one has indices"),
        (["indices.txt", "--gold", "one.txt"], "has 2 documents and one.txt has 1"),
        (["indices.txt", "--decoder", "lop"], "--decoder does not apply"),
        (["indices.txt", "--rerank"], "--rerank does not apply"),
        (["broken.txt", "--repair"], "Pass --gold"),
        (["test_results.tsv", "--decoder", "tsp"], "Unknown decoder 'tsp'"),
        (["test_results_cut.tsv"], "lacks some pairs"),
        (["test_results.tsv", "test_results.tsv"], "one at a time"),
    ],
)
def test_bad_input(evaluate, sentorder, arguments, message):
    Path("one.txt").write_text("0 1 2\n")
    Path("test_results.tsv").write_text(scores := btsort_file(SENTENCES))
    Path("test_results_cut.tsv").write_text("".join(scores.splitlines(True)[:-1]))
    assert message in sentorder("evaluate", *arguments, fails=True)
