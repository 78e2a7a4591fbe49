"""Version 1 of params.yaml, with the settings that version 2 removed."""

import pytest

from sentorder.pipeline.params import load_settings
from sentorder.support.errors import InputError

PARAMS = """
version: 1
experiment: both
corpora:
  mine: {files: {train: {local: mine.txt}}}
experiments:
  both:
    datasets: &datasets
      short: &short {corpus: mine, max_steps: {pair: 5, set: 6}}
      again: *short
      overridden: {corpus: mine, max_steps: {pair: 5}, train: {pair: {max_steps: 9, epochs: 1}}}
      tested: {corpus: mine, model_of: short, max_steps: {pair: 5}}
    train: {pair: {encoder: encoder, max_steps: 100}, set: {encoder: encoder}}
  pair_only:
    datasets: *datasets
    train: {pair: {encoder: encoder}}
    mend: {false_alarms: 0.05}
"""


@pytest.fixture
def load(tmp_path):
    def load(text):
        (tmp_path / "params.yaml").write_text(text)
        return load_settings(tmp_path / "params.yaml")

    return load


@pytest.mark.parametrize(
    ("experiment", "dataset", "scorer", "steps"),
    [
        ("both", "short", "pair", 5),
        ("both", "again", "set", 6),
        ("both", "overridden", "pair", 9),
        ("both", "overridden", "set", None),
        ("pair_only", "again", "pair", 5),
    ],
)
def test_a_datasets_max_steps_keeps_its_meaning(load, experiment, dataset, scorer, steps):
    assert (
        load(PARAMS).experiments[experiment].training_settings(dataset, scorer).max_steps == steps
    )


def test_false_alarms_becomes_a_rate_per_word_with_a_warning(load, caplog):
    assert load(PARAMS).experiments["pair_only"].mend.words_per_false_alarm == 2000
    assert "`words_per_false_alarm: 2000`" in caplog.text


def test_an_included_file_is_migrated(load, tmp_path):
    (tmp_path / "old.yaml").write_text(PARAMS.replace("experiment: both\n", ""))
    settings = load("{version: 2, experiment: both, include: [old.yaml]}")
    assert settings.experiments["both"].training_settings("short", "set").max_steps == 6


def test_version_2_refuses_the_removed_settings(load):
    with pytest.raises(InputError, match=r"(?s)short\.max_steps.*mend\.false_alarms"):
        load(PARAMS.replace("version: 1", "version: 2"))


def test_a_malformed_value_is_reported_by_validation(load):
    with pytest.raises(InputError, match=r"mend\.false_alarms"):
        load(PARAMS.replace("0.05", "often"))
