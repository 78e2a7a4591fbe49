# What params.yaml says of models.

from sentorder.mending.settings import Beliefs
from sentorder.pipeline.inputs import encoder_input
from sentorder.reranking.settings import Rerank
from sentorder.scoring.ready import READY, READY_ENCODER
from sentorder.scoring.scorers import SCORERS
from sentorder.settings import TRAINED, SummaryGraphs

SOLVER = ("decoding/*.py", "decoding/order/*.py", "!decoding/decode.py", "!decoding/select.py")
SELECTOR = (*SOLVER, "decoding/select.py", "decoding/selection/*.py")
RERANKER = (*SOLVER, "decoding/pairwise/*.py", "reranking/*.py", "scoring/**/*.py", "parts.py")
RERANKER += ("evaluation/reranking.py", "evaluation/ordering.py", "evaluation/predictions.py")
RERANKER += ("corpora/documents.py",)
MENDER = (*RERANKER, "mending/*.py", "evaluation/mending.py", "order*.py", "limits.py")
MENDER += ("text/*.py",)
PHRASER = (*SELECTOR, "generation/*.py", "generation/titles/*.py", "scoring/**/*.py")
PHRASER += ("reranking/settings.py", "corpora/records.py", "corpora/documents.py")
PHRASER += ("text/*.py",)
WRITER = (*MENDER, *PHRASER, "generation/summaries/*.py", "evaluation/writing.py")
WRITER += ("evaluation/paths.py",)
# The slides' method runs none of these.
COMPOSING = ("writing", "composing", "consensus", "phras*", "prose")
READ_BY_RERANKER = {"shuffles", "time_limit", "seed"}
encoder_input = cache(encoder_input)


def labels(scorer: str) -> dict:
    """Return the name of each seed's model. The first has the scorer's own."""
    first, *others = experiment.train.seeds or [None]
    return {first: scorer} | {seed: f"{scorer}_seed{seed}" for seed in others}


def scorer_of(label: str) -> str:
    return TRAINED.fullmatch(label)[1]


def training(dataset: str, label: str):
    chosen = experiment.training(dataset, scorer_of(label))
    seed = next(seed for seed, name in labels(scorer_of(label)).items() if name == label)
    return chosen if seed is None else chosen.model_copy(update={"seed": seed})


def model_of(dataset: str, label: str) -> str:
    source = (
        dataset if experiment.is_ready_model(dataset) else datasets[dataset].model_of or dataset
    )
    if experiment.is_ready_model(source):
        return result("copy_ready")
    return result("train_scorer", dataset=source, scorer=label)


def reranking_model(dataset: str, label: str) -> list[str]:
    """The ready model has its reranker fitted, and a user's scores have no model to fit it to."""
    if label in own_results(dataset):
        return []
    if experiment.is_ready_model(source := datasets[dataset].model_of or dataset):
        return [result("copy_ready")]
    return [result("fit_reranker", dataset=source, scorer=label)]


def reranking() -> Input:
    found = encoder_input(experiment.rerank.language_model, settings.local_folder)
    pinned = experiment.rerank.model_copy(update={"language_model": found.value})
    return Input(pinned, [found.identity, experiment.rerank, Rerank()])


def starting_model(wildcards) -> list[str]:
    source = datasets[wildcards.dataset].start_from
    is_set = scorer_of(wildcards.scorer) == "set"
    return [model_of(source, wildcards.scorer)] if source and is_set else []


def unchecked_model(dataset: str) -> str:
    return reranking_model(dataset, "set")[0] if experiment.rerank else model_of(dataset, "set")


def checking_model(dataset: str) -> str:
    source = datasets[dataset].model_of or dataset
    if experiment.is_ready_model(source) or not experiment.mend:
        return unchecked_model(dataset)
    return result("fit_checker", dataset=source)


def mending(*unread: str) -> Input:
    return Input(experiment.mend, [experiment.mend.model_dump(exclude=set(unread)), Beliefs()])


def scorer_code(label: str) -> list[str]:
    """Return `scoring/` without the other scorers' files."""
    others = [f"!scoring/{name}*.py" for name in SCORERS if name != scorer_of(label)]
    kernels = (
        "decoding/compiled.py",
        "decoding/order/distribution.py",
        "decoding/order/subsets.py",
    )
    calibration = kernels if scorer_of(label) == "set" else ("!scoring/calibration.py",)
    unused = ("!scoring/*scores.py", "!scoring/stage.py", "!scoring/loading.py")
    return ["scoring/*.py", *others, *unused, *calibration, "corpora/documents.py"]


def scoring_code(label: str) -> list[str]:
    rounded = ("scoring/int8/*.py", "!scoring/int8/llama.py") if scorer_of(label) == "set" else ()
    return [*scorer_code(label), *rounded]


def transitions(dataset: str) -> list[str]:
    chosen = datasets[dataset]
    return [model_of(chosen.ordering_model, chosen.scorer)] if chosen.task == "summaries" else []


def writing_model(dataset: str) -> str:
    return result("train_selector" if transitions(dataset) else "train_phraser", dataset=dataset)


def transition_scorer(dataset: str) -> str | None:
    return SCORERS[datasets[dataset].scorer].model if transitions(dataset) else None


def selector_code(dataset: str, *without: str) -> keys.Code:
    task = datasets[dataset].task
    own = ("generation/*.py", f"generation/{task}/*.py", *without)
    own += tuple(f"!generation/*/{name}.py" for name in COMPOSING)
    scorer = scoring_code(datasets[dataset].scorer) if transitions(dataset) else ()
    corpora = ("corpora/documents.py", "corpora/records.py", "text/*.py")
    return code(*own, *scorer, *corpora, *SELECTOR)
