"""Train a model from a user's files, with no workflow around it."""

import logging
import shutil
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from pathlib import Path
from typing import Any

from filelock import FileLock, Timeout

from sentorder.corpora.documents import COUNTS, canonical_order, read_documents
from sentorder.corpora.formats import READERS
from sentorder.corpora.readers import markdown, own_files
from sentorder.corpora.settings import SectionSplitSettings, SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.corpora.split_sources import split_sections
from sentorder.models.card import CARD, CARD_FILE, read_card, write_card
from sentorder.models.hub import absolute, pinned
from sentorder.models.ready import READY, READY_ENCODER, READY_SCORER
from sentorder.orderer.orderer import Orderer
from sentorder.reranking.judge import carry_judge, language_model_facts, stored_reranking
from sentorder.reranking.judge_examples import write_judge_examples
from sentorder.reranking.judge_training import train_judge
from sentorder.reranking.settings import RerankerConfig, RerankSettings
from sentorder.scoring.loading import model_folder
from sentorder.scoring.scorers import SCORERS
from sentorder.scoring.set.difference import base_of
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError
from sentorder.support.hashes import content_hash, value_hash
from sentorder.support.limits import MAX_SENTENCES
from sentorder.support.progress import tracked
from sentorder.support.workspace import building

TITLES_FILE = "titles.json"
SETTINGS: dict[str, dict[str, Any]] = {
    "set": {"warmup_share": 0.05, "dropout": 0.0, "max_dev_documents": 500},
    "pair": {
        "warmup_share": 0.05,
        "dropout": 0.0,
        "directions": "one",
        "max_dev_pairs": 2000,
        "drop_above_tokens": None,
    },
}
MOST_LESSONS = 5000
DROPPED = {"empty": "empty", "one_sentence": "of one sentence", "leaked": "also in another split"}

Evaluate = Callable[[Iterable[Any]], dict[str, float]]  # from orders to their metrics

log = logging.getLogger(__name__)


def train_orderer(
    files: dict[str, Path],
    reading: own_files.Options,
    out: Path,
    scorer: str,
    choices: dict[str, Any],
    evaluate: Evaluate,
    encoder: str | None = None,
    start_from: str | None = None,
    device: str = "auto",
    judge: bool = False,
) -> dict[str, Any]:
    """Write the model folder `out`, and return its card. A scorer ignores choices that it lacks."""
    if scorer not in SCORERS:
        raise InputError(f"Unknown scorer '{scorer}'. Use one of: {', '.join(SCORERS)}.")
    section = import_module(SCORERS[scorer].module).Settings
    if start := starting_model(start_from, encoder, scorer):
        encoder = read_card(start)["settings"]["encoder"]
    elif section.model_fields["encoder"].is_required():
        encoder = encoder or READY_ENCODER
    if judge and not (start and "rerank" in read_card(start)):
        raise InputError(
            "--judge needs a model that reranks to start from, such as the ready one. Drop "
            "--scorer, --encoder and --start-from."
        )
    chosen = SETTINGS.get(scorer, {}) | choices | {"encoder": encoder}
    settings = section(**{name: chosen[name] for name in chosen if name in section.model_fields})
    check_destination(out, "ordering", *files.values())
    with tempfile.TemporaryDirectory() as name:
        splits, reader = Path(name), READERS["documents"]
        sampling = SplitSettings(max_sentences=MAX_SENTENCES, seed=settings.seed)
        split_corpus(splits, files["train"].name, reader, files, reading, sampling, False, [])
        counts = COUNTS.read_json(splits / "counts.json")["splits"]
        log.info(describe(counts))
        # A model folder holds its own encoder, wherever that came from.
        source = str(base_of(start)) if start else encoder
        source = absolute(pinned(source, Path())) if source else ""
        weights = content_hash(Path(source)) if source and Path(source).is_dir() else source
        inherited = inheritance(start) if start else {}
        identity = [content_hash(splits), scorer, settings.model_dump(), weights]
        with replacing(out, "ordering", [*identity, start and content_hash(start)]) as folder:
            train_scorer(folder, scorer, splits, source, settings, start, device)
            card = read_card(folder) | inherited
            card["data"] |= {"files": {s: path.name for s, path in files.items()}, "splits": counts}
            write_card(folder, card)
            if start:
                carry_judge(start, folder)
            if start and judge:
                teach_judge(folder, start, splits, device)
            metrics = measure(folder, splits / "test.parquet", device, evaluate)
            write_card(folder, read_card(folder) | {"test": metrics})
    return read_card(out)


def measure(model: Path, split: Path, device: str, evaluate: Evaluate) -> dict[str, float]:
    """Return the metrics of the finished model, used as a command would use it."""
    tested = read_documents(split)
    shuffles = [canonical_order(d.sentences, d.id) for d in tested]
    shown = [[d.sentences[i] for i in s] for d, s in zip(tested, shuffles, strict=True)]
    orderer = Orderer.load(model, device=device, any_language=True)
    results = tracked(orderer.order_each(shown), "Testing", len(shown), "documents")
    return evaluate([s[i] for i in r.order] for r, s in zip(results, shuffles, strict=True))


def teach_judge(model: Path, start: Path, splits: Path, device: str) -> None:
    """The lessons are the lists of `start`, since `model` knows the training documents by heart."""
    settings, _ = stored_reranking(start, {})
    choices = RerankSettings(language_model=settings.language_model, ks=(16, 24), margins=(2, 3))
    wanted = {"train": (start, MOST_LESSONS), "dev": (model, choices.max_dev_documents)}
    folders = [model / "resume" / split for split in wanted]
    for folder, (split, (lister, most)) in zip(folders, wanted.items(), strict=True):
        documents = read_documents(splits / f"{split}.parquet")[:most]
        write_judge_examples(folder, lister, {split: documents}, choices, device)
    train_judge(model, folders, choices)


def starting_model(start_from: str | None, encoder: str | None, scorer: str) -> Path | None:
    if not start_from:
        return READY if scorer == READY_SCORER and not encoder else None
    if encoder:
        raise InputError("--start-from brings its own encoder. Drop it, or --encoder.")
    if {scorer, read_card(start := model_folder(start_from))["scorer"]} != {READY_SCORER}:
        raise InputError("--start-from is for set models. Name one, and drop --scorer.")
    return start


def inheritance(start: Path) -> dict[str, Any]:
    """Return the part of a card that makes a model rerank as the one that it starts from.

    The language model is fetched and checked now, so that no training is lost for the lack of it.
    """
    card = read_card(start)
    facts: dict[str, Any] = {key: card[key] for key in ("encoder", "rerank") if key in card}
    if "rerank" in card:
        facts |= language_model_facts(RerankerConfig(**card["rerank"]).language_model)
        stored_reranking(start, {})  # it refuses one that was replaced
    return facts


def describe(counts: dict[str, dict[str, int]]) -> str:
    sizes = ", ".join(f"{tally['documents']:,} {split}" for split, tally in counts.items())
    totals = {what: sum(tally[key] for tally in counts.values()) for key, what in DROPPED.items()}
    dropped = ", ".join(f"{count:,} {what}" for what, count in totals.items() if count)
    return f"Documents: {sizes}." + (f" Left out: {dropped}." if dropped else "")


def train_titles(
    corpus: Path, out: Path, min_words: int, seed: int, encoding: str | None
) -> dict[str, Any]:
    from sentorder.generation.titles import model, training

    check_destination(out, "titles", corpus)
    if not corpus.is_dir():
        raise InputError(f"{corpus} is not a folder. Name a folder of Markdown files.")
    with tempfile.TemporaryDirectory() as name:
        splits, sampling = Path(name), SectionSplitSettings(min_words=min_words, seed=seed)
        # The mixing weights are measured on folds of their own, so nothing is kept for a test.
        sampling = sampling.model_copy(update={"test_share": 0})
        reading = markdown.Options(encoding=encoding)
        split_sections(splits, str(corpus), READERS["markdown"], {"all": corpus}, reading, sampling)
        with replacing(out, "titles", TITLES_FILE) as folder:
            training.train(folder, splits / "train.parquet")
    return model.TITLE_MODEL.read_json(out / TITLES_FILE)["card"]


def check_destination(out: Path, task: str, *inputs: Path) -> None:
    """Refuse a folder that holds anything but a model for this task, since all is replaced."""
    if out.exists() and not out.is_dir():
        raise InputError(f"{out} is a file. Name a new folder for the model.")
    for path in (*inputs, Path.cwd()):
        if out.resolve() in (path.resolve(), *path.resolve().parents, *path.absolute().parents):
            what = "the current folder" if path == Path.cwd() else path
            raise InputError(f"{out} holds {what}. Name a new folder for the model.")
    held, ours = model_in(out)
    if held and held != task:
        raise InputError(f"{out} holds a model for {held}. Name a new folder, or delete that one.")
    if others := sorted({path.name for path in out.glob("*")} - {*ours, ".DS_Store"}):
        raise InputError(
            f"{out} holds {others[0]}, which is no part of a model. Name a new folder."
        )


def model_in(folder: Path) -> tuple[str | None, list[str]]:
    """Return the task of a folder's model and its files, which a name alone does not prove."""
    from sentorder.generation.titles.model import TITLE_MODEL

    with suppress(InputError):
        return "ordering", [CARD_FILE, *CARD.read_json(folder / CARD_FILE)["files"]]
    with suppress(InputError):
        TITLE_MODEL.read_json(folder / TITLES_FILE)
        return "titles", [TITLES_FILE]
    return None, []


@contextmanager
def replacing(out: Path, task: str, identity: Any) -> Iterator[Path]:
    """Yield a folder that becomes `out` on success, and is yielded again to the same `identity`."""
    out = out.resolve()
    work = out.with_name(f".{out.name}.training")
    folder = work / value_hash(identity)
    work.mkdir(parents=True, exist_ok=True)
    try:
        with FileLock(work / "lock", blocking=False):
            with building(out, folder):
                yield folder
                check_destination(out, task)
            shutil.rmtree(work)
    except Timeout as error:
        raise InputError(f"Another run is training {out}. Wait, or name another folder.") from error
    except InputError:
        if not any(work.glob("*/*")):
            shutil.rmtree(work)
        raise
