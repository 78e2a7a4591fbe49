"""The store and the released paths, with results of a few bytes."""

import json
import shutil
from pathlib import Path

import pytest

from project import ROOT, contents, damage
from sentorder.pipeline import hashes, store
from sentorder.pipeline.publishing import SET_ASIDE, Publication, is_file_current, prune
from sentorder.pipeline.stock import Stock
from sentorder.support.errors import InputError

MODELS = Publication("tiny", "models")
PUBLIC = Path("data/tiny/models/bread/pair")
USERS_FILES = ("README.md", "talk.key", ".notes", "plots/loss.png", "tokens/mine.txt")


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def made(digit, place="models/bread/pair", files=None):
    result = store.STORE / place / (digit * 16)
    write(result, files or {"weights": f"weights {digit}", f"tokens/{digit}.txt": "tokens"})
    store.seal(result, result.name, "train_scorer", [], [])
    return result


def start_run(*wanted):
    """Return the results that the run would make."""
    stock = Stock("tiny")
    due = list(filter(stock.is_due, wanted))
    stock.settle()
    return due


@pytest.fixture
def model():
    MODELS.publish([result := made("a")])
    return result


@pytest.mark.parametrize("event", ["replaced", "retired", "restored", "taken back", "pruned"])
def test_users_files_stay_and_are_no_damage(model, event):
    write(PUBLIC, dict.fromkeys(USERS_FILES, "mine"))
    (PUBLIC / "empty").mkdir()
    wanted = [model]
    if event == "restored":
        damage(PUBLIC / "weights")
    elif event == "taken back":
        shutil.rmtree(store.STORE)
    else:
        wanted = [made("b", "models/cake/pair") if event == "retired" else made("b")]
    assert not start_run(*wanted)
    MODELS.publish(wanted)
    if event == "pruned":
        prune(wanted)
        assert not model.exists()
    assert MODELS.is_current(wanted)
    ours = [] if event == "retired" else store.files_in(wanted[0])
    assert store.files_in(PUBLIC) == sorted([*USERS_FILES, *ours])
    assert (PUBLIC / "empty").is_dir()
    assert b"mine" not in contents(store.STORE).values()


def test_a_retired_result_leaves_no_folder(model):
    MODELS.publish([])
    assert list(MODELS.listing.parent.iterdir()) == [MODELS.listing]


def test_a_users_file_whose_name_a_result_needs_is_set_aside(model, caplog):
    write(PUBLIC, {"README.md": "mine"})
    MODELS.publish([result := made("b", files={"README.md": "ours"})])
    prune([result])
    (kept,) = SET_ASIDE.glob("*/README.md")
    assert kept.read_text() == "mine" and str(kept) in caplog.text
    assert MODELS.is_current([result])


def test_a_users_file_cannot_be_a_target(model):
    write(PUBLIC, {"README.md": "mine"})
    assert is_file_current(model, PUBLIC / "weights")
    assert not is_file_current(made("b"), PUBLIC / "tokens/a.txt")
    with pytest.raises(InputError, match="is your own file"):
        is_file_current(model, PUBLIC / "README.md")


def test_only_the_curves_of_an_earlier_report_are_removed():
    report, results = Publication("tiny", "report"), Path("results/tiny")
    report.publish([made("a", "report/ordering", {"curves/bread_pair.csv": "ours"})])
    write(results, {"curves/test_set.csv": "mine"})
    report.publish([made("b", "report/ordering", {"curves/cake_pair.csv": "ours"})])
    assert store.files_in(results) == ["curves/cake_pair.csv", "curves/test_set.csv"]


@pytest.mark.parametrize("is_pulled", [False, True])
@pytest.mark.parametrize("damaged", ["store", "published", "both"])
def test_damage_never_replaces_a_good_copy(model, damaged, is_pulled):
    copies = {"store": [model], "published": [PUBLIC], "both": [model, PUBLIC]}[damaged]
    for folder in copies:
        damage(folder / "weights")
    if is_pulled:
        MODELS.seen.unlink()
    assert not MODELS.is_current([model])
    if damaged == "both":
        assert start_run(model) == [model]
        with pytest.raises(InputError, match="is damaged"):
            MODELS.publish([model])
    else:
        assert not start_run(model)
        MODELS.publish([model])
        assert (model / "weights").read_text() == (PUBLIC / "weights").read_text() == "weights a"


def test_damaged_published_weights_do_not_fill_an_empty_store(model):
    shutil.rmtree(store.STORE)
    damage(PUBLIC / "weights")
    assert start_run(model) == [model]
    assert not model.exists()


@pytest.mark.parametrize("word", ["weights", "files", "digest", "train_scorer", "{"])
def test_a_damaged_key_file_is_restored_and_is_no_deletion(model, word):
    key = PUBLIC / f"{model.name}.key"
    whole = key.read_text()
    key.write_text(whole.replace(word, word[:-1] + "_"))
    assert not start_run(model)
    MODELS.publish([model])
    assert key.read_text() == whole and not SET_ASIDE.exists()


def test_other_weights_from_dvc_are_taken_in_by_a_real_run_alone(model):
    write(model, {"weights": "trained here"})
    (model / f"{model.name}.key").unlink()
    store.seal(model, model.name, "train_scorer", [], [])
    MODELS.seen.unlink()
    scores = store.STORE / "scores/bread/pair" / ("b" * 16)
    store.seal(scores, scores.name, "score_documents", [model], [])
    stock = Stock("tiny")
    assert (model / "weights").read_text() == "trained here"
    assert stock.is_due(scores) and not stock.is_due(model)
    stock.settle()
    assert (model / "weights").read_text() == "weights a"


def test_a_deleted_model_is_made_again_only_once(model):
    shutil.rmtree(PUBLIC)
    assert start_run(model) == [model]
    assert not start_run(made("a"))


def test_files_are_read_again_only_once_touched(model, monkeypatch):
    monkeypatch.setattr(hashes, "TICK_SECONDS", -1)
    assert MODELS.is_current([model])
    with monkeypatch.context() as patch:
        patch.delattr(hashes, "hash_of")
        assert not start_run(model) and MODELS.is_current([model])
    damage(PUBLIC / "weights")
    assert not MODELS.is_current([model])


def test_damage_that_changed_no_time_is_not_copied(model, monkeypatch):
    good = store.digest(model, model.name)
    damage(model / "weights")
    monkeypatch.setattr(hashes, "TICK_SECONDS", -1)
    with monkeypatch.context() as patch:
        patch.setattr(hashes, "hash_of", lambda folder, names: good)
        assert store.digest(model, model.name) == good
    with pytest.raises(InputError, match="is damaged"):
        MODELS.put(model)
    assert (PUBLIC / "weights").read_text() == "weights a"
    assert store.digest(model, model.name) is None


def test_a_key_file_of_a255fb9_is_understood():
    digest = "4e35fc15c3647734bc866cd0565949d9c8d681a0cea4ac78254c8ed9ee1fe6ab"
    key = {"format": "key", "version": 1, "job": "split", "digest": digest, "inputs": {}}
    key["files"] = {".hidden": 7, "a.txt": 5, "a/b": 3}
    write(Path("result"), {name: name for name in key["files"]} | {"k.key": json.dumps(key)})
    assert store.digest(Path("result"), "k") == digest


def test_results_of_eefa85a_are_retired_around_users_files():
    shutil.unpack_archive(ROOT / "tests/released/eefa85a.zip")
    data, old_model = Path("data/tiny"), store.files_in(PUBLIC)
    shutil.copytree(PUBLIC, data / "models/backup/pair")
    mine = ["models/bread/pair/README.md", "report/notes.txt", "scores/bread/set/notes.txt"]
    write(data, dict.fromkeys(mine, "mine"))
    for folder in ("corpora", "models", "scores", "predictions", "report"):
        Publication("tiny", folder).publish([])
    left = {name for name in store.files_in(data) if not name.endswith("published.json")}
    assert left == {*mine, *(f"models/backup/pair/{name}" for name in old_model)}
    (kept,) = store.STORE.glob("models/bread/pair/*")
    assert store.files_in(kept) == old_model
