"""Check an experiment's `baseline` and `compare_with` against the rest of `params.yaml`.

These checks run only for an experiment that is being made. Otherwise, editing one experiment
would stop every run because of another that compares with it.
"""

from sentorder.decoding.decoders import RERANKED, THOROUGH
from sentorder.pipeline.experiment_settings import OtherScorer
from sentorder.pipeline.settings import Settings
from sentorder.support.errors import InputError
from sentorder.support.schema import require_known


def check_comparisons(settings: Settings, name: str) -> None:
    """Raise `InputError` unless the baseline's decoder runs, and each `compare_with` can be met."""
    experiment = settings.experiments[name]
    decoders = [*settings.decode.built_in, *settings.decode.own]
    if experiment.rerank:
        decoders.append(RERANKED)
    if experiment.thorough:
        decoders.append(THOROUGH)
    try:
        if decoder := experiment.baseline.decoder:
            require_known(decoder, decoders, "`baseline.decoder`")
        for other in experiment.compare_with.values():
            check_other_scorer(settings, name, other)
    except ValueError as error:
        raise InputError(f"params.yaml: `experiments.{name}`: {error}.") from error


def check_other_scorer(settings: Settings, name: str, other: OtherScorer) -> None:
    """Raise `ValueError` unless another experiment tests a scorer on the documents of `name`."""
    others = [each for each in settings.experiments if each != name]
    require_known(other.experiment, others, "experiment under `compare_with`")
    source = settings.experiments[other.experiment]
    require_known(other.scorer, source.result_names, "scorer under `compare_with`")
    datasets = settings.experiments[name].ordering
    shared = [each for each in datasets if other.scorer in source.result_names_of(each)]
    if not shared:
        raise ValueError(
            f"'{other.experiment}' tests '{other.scorer}' on no dataset of this experiment. Give "
            "the datasets the same names in both"
        )
    split = settings.score.split
    for dataset in shared:
        ours = datasets[dataset].sampling_of(split)
        theirs = source.ordering[dataset].sampling_of(split)
        if differing := [setting for setting in ours if ours[setting] != theirs[setting]]:
            raise ValueError(
                f"'{dataset}' has other {split} documents in '{other.experiment}'. Give it the "
                f"same `{differing[0]}` in both"
            )
