"""Convert version 1 of `params.yaml` to the current version. The file itself is not changed."""

import logging
from copy import deepcopy
from typing import Any

# Version 1 could set the false alarm rate per document. Converting it needs a document length.
ASSUMED_WORDS_PER_DOCUMENT = 100

log = logging.getLogger(__name__)


def migrate(params: dict[str, Any]) -> dict[str, Any]:
    """Return the contents of a settings file in the current version of the format.

    Malformed values are left in place, so that validation reports them.
    """
    if params.get("version") != 1:
        return params
    experiments = params.get("experiments")
    if not isinstance(experiments, dict):
        return params | {"version": 2}
    migrated = {name: migrate_experiment(name, value) for name, value in experiments.items()}
    return params | {"version": 2, "experiments": migrated}


def migrate_experiment(name: str, experiment: Any) -> Any:
    """Return a copy of an experiment without the settings that version 2 removed."""
    if not isinstance(experiment, dict):
        return experiment
    # YAML aliases share objects, so an edit in place could change other experiments and datasets.
    experiment = deepcopy(experiment)
    scorers = mapping_at(experiment, "train")
    for section in ("datasets", "held_out"):
        datasets = mapping_at(experiment, section)
        for key, dataset in datasets.items():
            datasets[key] = with_max_steps_under_train(dataset, scorers)
    convert_false_alarms(name, mapping_at(experiment, "mend"))
    return experiment


def with_max_steps_under_train(dataset: Any, scorers: dict[str, Any]) -> Any:
    """Return a dataset with `max_steps: {SCORER: N}` written as `train: {SCORER: {max_steps: N}}`.

    Version 1 ignored a limit for a model that the dataset does not train, so that is dropped.
    """
    if not isinstance(dataset, dict) or not isinstance(dataset.get("max_steps"), dict):
        return dataset
    dataset = deepcopy(dataset)
    for scorer, steps in dataset.pop("max_steps").items():
        if scorers.get(scorer) is None or dataset.get("model_of"):
            continue
        overrides = mapping_at(dataset, "train")
        settings = {"max_steps": steps} | mapping_at(overrides, scorer)
        dataset["train"] = overrides | {scorer: settings}
    return dataset


def convert_false_alarms(experiment: str, mend: dict[str, Any]) -> None:
    """Replace `false_alarms`, a rate per document, with an estimate of `words_per_false_alarm`.

    This edits `mend` in place, and logs a warning. An invalid rate is left for validation.
    """
    rate = mend.get("false_alarms")
    if rate is None:
        mend.pop("false_alarms", None)
    elif isinstance(rate, float) and 0 < rate < 1:
        del mend["false_alarms"]
        mend["words_per_false_alarm"] = round(ASSUMED_WORDS_PER_DOCUMENT / rate)
        log.warning(
            "Experiment '%s': `mend.false_alarms` is read as `words_per_false_alarm: %s`, which "
            "assumes %s words per document. Replace it with that setting, adjusted to your text.",
            experiment,
            mend["words_per_false_alarm"],
            ASSUMED_WORDS_PER_DOCUMENT,
        )


def mapping_at(parent: dict[str, Any], key: str) -> dict[str, Any]:
    """Return `parent[key]` if it is a mapping, or else an empty one."""
    value = parent.get(key)
    return value if isinstance(value, dict) else {}
