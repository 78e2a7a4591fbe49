"""A study that compares variants, another experiment's scorer and a chat model, in one table."""

import json

import numpy as np
import pandas as pd
import pytest
from scipy.stats import kendalltau

from project import Project, rules_in
from sentorder.corpora.documents import read_documents

PROMPTS = "data/study/corpora/prompts/bread"
VARIANTS = ["mine-smoothing-1_0", "mine-smoothing-500_0"]


def read_lines(project, name):
    return [json.loads(line) for line in project.read(f"{PROMPTS}/{name}.jsonl").splitlines()]


def chat_replies(gold_rows):
    """Yield replies that are, in turn, a refusal, a repeat, correct in prose, and missing."""
    for number, row in enumerate(gold_rows):
        order = [str(index + 1) for index in row["gold"]]
        texts = [
            f"Sorry, I cannot order these {len(order)} sentences.",
            ", ".join([order[1], order[0], order[0], *order[2:]]),
            f"Sure! The order is **{' -> '.join(order)}**.\nLet me know if you need more.",
            None,
        ]
        yield {"id": row["id"], "reply": texts[number % 4]}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project.toy(tmp_path_factory.mktemp("study"))
    with project.params() as params:
        params["experiments"]["study"] = {
            "datasets": {"bread": dict(params["experiments"]["tiny"]["datasets"]["bread"])},
            "train": {"mine": {"kind": "openers", "smoothing": [1.0, 500.0]}},
            "compare_with": {"old": {"experiment": "tiny", "scorer": "openers"}},
            "baseline": {"scorer": "old"},
        }
    project.snakemake("prompts", "--config", "experiment=study")
    replies = reversed(list(chat_replies(read_lines(project, "gold"))))
    project.append("corpora/replies.jsonl", "".join(f"{json.dumps(row)}\n" for row in replies))
    with project.params() as params:
        dataset = params["experiments"]["study"]["datasets"]["bread"]
        dataset["replies"] = {"chat": {"local": "replies.jsonl"}}
    project.snakemake("study")
    return project


def comparison(project):
    return pd.read_csv(project.folder / "results/study/tables/comparison.csv", index_col="scorer")


def test_one_table_has_the_baseline_each_variant_and_the_chat_model(project):
    table = comparison(project)
    assert table["decoder"].to_dict() == {
        **dict.fromkeys(["old", *VARIANTS], "ensemble"),
        "chat": "given",
    }
    assert list(table["tau_gain"][1:]) == pytest.approx(
        list(table["tau"][1:] - table["tau"]["old"]), abs=1e-6
    )
    # The first variant has the baseline's settings.
    assert table.loc[VARIANTS[0], ["tau_gain", "tau_p"]].tolist() == [0, 1]
    cards = (project.read(f"data/study/models/bread/{name}/sentorder.json") for name in VARIANTS)
    assert [json.loads(card)["settings"]["smoothing"] for card in cards] == [1, 500]


def test_a_row_from_another_experiment_follows_its_retraining(project, tmp_path):
    copy = project.clone(tmp_path / "copy")
    with copy.params() as params:
        params["experiments"]["tiny"]["train"]["openers"] = {"smoothing": 500.0}
    output = copy.snakemake("study")
    assert "train_scorer" in rules_in(output) and "scorer=mine" not in output
    assert comparison(project).loc[VARIANTS[1], "tau_gain"] != 0
    assert comparison(copy).loc[VARIANTS[1], "tau_gain"] == 0


def test_prompts_hold_every_sentence_and_not_the_gold_order(project):
    documents = read_documents(project.folder / "data/study/corpora/splits/bread/test.parquet")
    answers = read_lines(project, "gold")
    for document, prompt, answer in zip(
        documents, read_lines(project, "prompts"), answers, strict=True
    ):
        assert list(prompt) == ["id", "sentences", "prompt"]
        assert [prompt["sentences"][i] for i in answer["gold"]] == list(document.sentences)
        assert f"\n2. {prompt['sentences'][1]}\n" in prompt["prompt"]
    taus = [kendalltau(row["gold"], sorted(row["gold"])).statistic for row in answers]
    assert abs(np.mean(taus)) < 0.25


def test_replies_get_the_same_figures_from_the_workflow_and_from_evaluate(project, sentorder):
    sizes = [len(row["gold"]) for row in read_lines(project, "gold")]
    taus = [(-1, 1 - 4 / (n * (n - 1)), 1, -1)[i % 4] for i, n in enumerate(sizes)]
    expected = {
        "pmr": 100 * taus.count(1) / len(taus),
        "tau": np.mean(taus),
        "repaired": len(sizes[1::4]),
        "unusable": taus.count(-1),
    }
    files = (
        project.folder / "corpora/replies.jsonl",
        "--gold",
        project.folder / PROMPTS / "gold.jsonl",
    )
    (printed,) = json.loads(sentorder("evaluate", *files, "--repair", "--json"))["results"]
    for row in (printed, comparison(project).loc["chat"]):
        assert {name: row[name] for name in expected} == pytest.approx(expected, abs=1e-5)
    assert "Pass --repair" in sentorder("evaluate", *files, fails=True)


def test_replies_that_are_listed_as_predictions_are_refused(project, tmp_path):
    copy = project.clone(tmp_path / "copy")
    with copy.params() as params:
        dataset = params["experiments"]["study"]["datasets"]["bread"]
        dataset["predictions"] = dataset.pop("replies")
    assert "list it under `replies`" in copy.snakemake("study", fails=True)
