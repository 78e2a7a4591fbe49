"""`sentorder check` reuses the results for unchanged passages, and stores no text."""

import json
import os
import shutil
from pathlib import Path

import pytest

from samples import CORRUPTED_RECIPE, RECIPE, as_text
from sentorder import Orderer


@pytest.fixture
def entries():
    """Return a function that lists the cached results."""
    return lambda: sorted(Path(os.environ["SENTORDER_CACHE"], "checks").glob("*"))


@pytest.fixture
def check(sentorder, tiny_model, monkeypatch):
    """Run `check --json` on a copy of the tiny model. Return its output and the passages read."""
    shutil.copytree(tiny_model, "model")
    Path("a.txt").write_text(as_text([RECIPE, CORRUPTED_RECIPE]))
    passages_read = []
    check_validated = Orderer.check_validated

    def record(self, document, *arguments, **options):
        passages_read.append(document)
        return check_validated(self, document, *arguments, **options)

    monkeypatch.setattr(Orderer, "check_validated", record)

    def run(*arguments, file="a.txt"):
        passages_read.clear()
        output = sentorder("check", file, "--json", "-m", "model", *arguments)
        return output, list(passages_read)

    return run


def test_a_second_check_gives_the_same_output_without_loading_the_model(check, monkeypatch):
    output, read = check()
    assert len(read) == 2
    assert json.loads(output.splitlines()[1])["moves"]
    monkeypatch.delattr(Orderer, "load")
    assert check() == (output, [])


def test_only_new_passages_are_read_and_line_numbers_follow_the_file(check):
    check()
    new = RECIPE[::-1]
    Path("a.txt").write_text(as_text([CORRUPTED_RECIPE, new, RECIPE]))
    output, read = check()
    assert read == [new]
    assert output == check("--no-cache")[0]


def test_a_passage_is_read_again_under_another_heading(check):
    for heading in ("Bread", "Cake"):
        Path("a.md").write_text(f"# {heading}\n\nIt is mixed. It is baked.\n")
        assert len(check(file="a.md")[1]) == 1


def test_a_passage_is_read_again_under_other_constraints(check):
    for constraints in ({}, {"keep": [1, 2]}):
        Path("a.jsonl").write_text(json.dumps({"sentences": CORRUPTED_RECIPE} | constraints))
        assert len(check(file="a.jsonl")[1]) == 1


def test_another_threshold_card_or_release_is_not_answered_from_the_cache(check, monkeypatch):
    check()
    assert len(check("--threshold", "1")[1]) == 2
    card = Path("model/sentorder.json")
    card.write_text(json.dumps(json.loads(card.read_text()) | {"check": {"plain": {"trust": 9}}}))
    assert len(check()[1]) == 2
    monkeypatch.setattr("sentorder.mending.cache.source_hash", lambda: "another release")
    assert len(check()[1]) == 2


def test_an_edited_language_model_is_not_answered_from_the_cache(check, wide_language_model):
    shutil.copytree(wide_language_model, "language")
    check()
    assert len(check("--language-model", "language")[1]) == 2
    assert check("--language-model", "language")[1] == []
    config = Path("language/config.json")
    config.write_text(json.dumps(json.loads(config.read_text()) | {"rms_norm_eps": 0.01}))
    assert len(check("--language-model", "language")[1]) == 2


def test_damaged_weights_are_reported_even_if_every_passage_is_cached(check, sentorder):
    check()
    with Path("model/model.safetensors").open("ab") as weights:
        weights.write(b"x")
    assert "damaged" in sentorder("check", "a.txt", "-m", "model", fails=True)


def test_the_cache_holds_no_text_and_no_cache_writes_nothing(check, entries):
    check("--no-cache")
    assert entries() == []
    check()
    assert len(entries()) == 2
    stored = " ".join(entry.read_text() for entry in entries())
    words = {word for sentence in RECIPE for word in sentence.split() if len(word) > 3}
    assert not [word for word in words if word in stored]


def test_a_damaged_entry_is_replaced(check, entries):
    output, _ = check()
    entries()[0].write_text('{"form')
    again, read = check()
    assert (again, len(read)) == (output, 1)
    assert check()[1] == []


def test_check_works_where_the_cache_cannot_be_written(check, monkeypatch):
    output, _ = check()
    monkeypatch.setenv("SENTORDER_CACHE", "a.txt/cache")
    assert check()[0] == output


def test_unused_results_expire_and_other_files_stay(check, entries):
    check()
    foreign = entries()[0].with_name("0" * 64 + ".json")
    foreign.write_text("{}")
    for entry in entries():
        os.utime(entry, (0, 0))
    Path("a.txt").write_text(as_text([RECIPE, RECIPE[::-1]]))
    check()
    assert foreign.exists()
    assert len(entries()) == 3  # the foreign file, and the two passages that are still in use
