# What params.yaml says of scores and decoders, the user's own among them.

from sentorder.decoding.decoders import PAIRWISE
from sentorder.evaluation.predictions import INDEXINGS

OWN_PREDICTIONS = ("evaluation/external/*.py", "evaluation/metrics.py", "evaluation/predictions.py")


def own_results(dataset: str) -> dict:
    chosen = datasets[dataset]
    return chosen.scores | chosen.predictions if chosen.task == "ordering" else {}


def own_in_use(dataset: str, kind: str) -> list[str]:
    return [name for name, own in getattr(datasets[dataset], kind).items() if own.file(SPLIT)]


def own_file(dataset: str, name: str) -> Input:
    return paths_of(f"{dataset}.{name}")[SPLIT]


def imports() -> dict[str, tuple[str, str, str]]:
    return {
        result("import_own", kind=kind, dataset=dataset, scorer=name): (kind, dataset, name)
        for dataset in experiment.ordering
        for kind in ("scores", "predictions")
        for name in own_in_use(dataset, kind)
    }


def own_files_first(wildcards) -> list[str]:
    """A fault in a user's file must show before a long job starts, and must not rerun one."""
    is_made = any(path.name == wildcards.key and path.exists() for path in RULE_OF)
    return [] if is_made else list(imports())


def check_own_files() -> None:
    """Find now what can be found without the corpus, in whatever is new."""
    for path, (kind, dataset, name) in imports().items():
        file = own_file(dataset, name).value
        if not Path(path).exists() and file.exists() and file.suffix != ".npy":
            from sentorder.inputs.file import UserFile
            from sentorder.evaluation.external.own_predictions import read_own_predictions
            from sentorder.scoring.own_scores import read_score_file

            (read_score_file if kind == "scores" else read_own_predictions)(UserFile(file))
    for name in settings.decode.own:
        if any(name in path.parts and not path.exists() for path in results_of("decode")):
            own_decoder(name).try_out()


def trained_scorers(dataset: str) -> list[str]:
    chosen = datasets[dataset]
    has_split = chosen.corpus and (chosen.trains or chosen.model_of)
    has_split = has_split and (SPLIT == "test" or not is_only_tested(dataset))
    scorers = ["set"] if experiment.is_ready_model(chosen.model_of) else experiment.scorers
    return scorers if has_split else []


def parts(count: int) -> list[str]:
    return [str(part + 1) for part in range(count)]


def decoders_of(scorer: str) -> list[str]:
    is_pair = TRAINED.fullmatch(scorer) and scorer_of(scorer) == "pair"
    built_in = [name for name in settings.decode.built_in if name != "joint" or not is_pair]
    return [*dict.fromkeys(built_in), *settings.decode.own]


def pieces(wildcards) -> list[str]:
    kind, names = wildcards.kind, {"dataset": wildcards.dataset, "scorer": wildcards.scorer}
    if wildcards.scorer in own_in_use(wildcards.dataset, kind):
        return [result("import_own", kind=kind, **names)]
    if kind == "scores":
        return [
            result("score_documents", **names, part=part) for part in parts(settings.score.parts)
        ]
    is_reranked = experiment.rerank and datasets[wildcards.dataset].corpus
    decoded = [
        result("decode_orders", **names, decoder=decoder, indexing=indexing, part=part)
        for indexing in INDEXINGS
        for decoder in decoders_of(wildcards.scorer)
        for part in parts(settings.decode.parts)
    ]
    return [*decoded, result("rerank", **names)] if is_reranked else decoded


def joined(kind: str, dataset: str, scorer: str) -> str:
    return result("join", kind=kind, dataset=dataset, scorer=scorer)


def decoding(wildcards) -> Input:
    """Return the settings that one job reads, so that a change of another does not rerun it."""
    unread = {"built_in", "own"} | ({"shuffles"} if wildcards.indexing != "shuffled" else set())
    if wildcards.decoder in PAIRWISE.keys() - {"ensemble"}:
        unread.add("exact_up_to")
    if wildcards.decoder == "toposort":
        unread.add("time_limit")
    return Input(settings.decode, settings.decode.model_dump(exclude=unread))


@cache
def own_decoder(name: str):
    from sentorder.evaluation.own_decoder import OwnDecoder

    return OwnDecoder(settings.local_folder, settings.decode.own[name])


@cache
def decoder_function(name: str) -> Input:
    if name in PAIRWISE:
        return Input(PAIRWISE[name].function, PAIRWISE[name].function)
    function, sources = settings.decode.own[name], keys.Code(tuple(own_decoder(name).sources()))
    return Input((settings.local_folder, function), [function, sources])


def decoder_code(name: str) -> keys.Code:
    if name not in PAIRWISE:
        return code("**/*.py")  # it may import any of it
    stage = ("evaluation/ordering.py", "evaluation/predictions.py", "parts.py")
    stage += ("corpora/documents.py", "scoring/scores.py")
    modules = (PAIRWISE[used].module for used in ("toposort", name, *PAIRWISE[name].borrows))
    return code(*stage, *SOLVER, "decoding/pairwise/problem.py", *map(file_of, modules))
