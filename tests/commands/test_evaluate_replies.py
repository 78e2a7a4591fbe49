"""`sentorder evaluate --repair` on a chat model's replies."""

import json
from pathlib import Path

import pytest

SHUFFLED = ["We mix.", "We cool it.", "We eat it in 5 bites.", "We bake it.", "We mix again."]
GOLD = [0, 4, 3, 1, 2]
ANSWER = "1, 5, 4, 2, 3"


def write_lines(name, rows):
    Path(name).write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture
def measure(sentorder):
    def run(replies, sentences=SHUFFLED, ids=None, fails=False, **columns):
        ids = ids or [f"d{i}" for i in range(len(replies))]
        write_lines(
            "gold.jsonl",
            (
                {"id": f"d{i}", "sentences": sentences, "gold": GOLD}
                for i in range(2 if fails else len(ids))
            ),
        )
        write_lines(
            "a.jsonl",
            ({"id": id_, "reply": text, **columns} for id_, text in zip(ids, replies, strict=True)),
        )
        output = sentorder(
            "evaluate", "a.jsonl", "--gold", "gold.jsonl", "--repair", "--json", fails=fails
        )
        return output if fails else json.loads(output)["results"][0]

    return run


def numbered(items):
    return "\n".join(f"{place}. {item}" for place, item in enumerate(items, 1))


@pytest.mark.parametrize(
    "reply",
    [
        f"Sentences 1 and 2 are related. Final answer: {ANSWER}",
        f"Sentences 1, 2, 3, 4, 5 are shuffled. The order is {ANSWER}.",
        f"Maybe 2, 1, 3, 4, 5? No: **{ANSWER}**, and not 1, 2, 3, 4, 5.",
        "First comes 1, followed by 5, after that 4, next 2, and finally 3.",
        "The order is A, E, D, B, C.",
        numbered(f"Sentence {i + 1}" for i in GOLD),
        numbered(SHUFFLED[i] for i in GOLD),
        "\n".join(f"{i + 1}. {SHUFFLED[i]}" for i in GOLD),
        " ".join(SHUFFLED[i] for i in GOLD).lower(),
    ],
)
def test_a_correct_answer_is_found_among_other_words_and_numbers(measure, reply):
    row = measure([reply, reply])
    assert (row["pmr"], row["repaired"], row["unusable"]) == (100, 0, 0)


@pytest.mark.parametrize(
    "reply",
    [
        "Sorry, I cannot order sentences 1-5.",
        "Error 429: retry in 3 or 4 seconds",
        "I can't.",
        "",
        None,
        "1",
    ],
)
def test_a_reply_without_an_order_is_unusable_and_gets_the_worst_score(measure, reply):
    row = measure([ANSWER, reply])
    assert (row["pmr"], row["tau"], row["unusable"]) == (50, 0, 1)


def test_replies_count_from_1_even_if_none_is_a_permutation(measure):
    row = measure([f"{ANSWER}, 3", f"{ANSWER}, 1", "Error code: 0"])
    assert (row["tau"], row["repaired"]) == (pytest.approx(1 / 3), 2)


def test_keeping_the_sentences_beside_a_reply_changes_nothing(measure):
    twins = [*SHUFFLED[:4], SHUFFLED[1]]
    assert measure([ANSWER], twins)["pmr"] == 100
    assert measure([ANSWER], twins, sents=twins)["pmr"] == 100


@pytest.mark.parametrize(
    ("ids", "message"), [(["d1"], "'d0' has 0"), (["d0", "d1", "d1"], "'d1' has 2")]
)
def test_a_missing_or_repeated_reply_is_named(measure, ids, message):
    assert message in measure([ANSWER] * len(ids), ids=ids, fails=True)
