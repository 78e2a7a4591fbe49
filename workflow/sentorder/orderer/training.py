"""Train an ordering model or a title model from a user's files, without the workflow."""

import logging
import tempfile
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path
from typing import Any

from sentorder.corpora.documents import COUNTS_FORMAT, canonical_order, read_documents
from sentorder.corpora.formats import READERS
from sentorder.corpora.readers import markdown, own_files
from sentorder.corpora.settings import SectionSplitSettings, SplitSettings
from sentorder.corpora.split import split_corpus
from sentorder.corpora.split_sources import split_sections
from sentorder.models.card import read_card, write_card
from sentorder.models.hub import absolute_source, pin_source
from sentorder.models.ready import READY_ENCODER, READY_FOLDER, READY_SCORER
from sentorder.orderer.destination import TITLES_FILE, check_destination, staging_folder
from sentorder.orderer.orderer import Orderer
from sentorder.reranking.fitting import PRIOR_WEIGHTS, refit_reranker
from sentorder.reranking.judge import copy_judge, read_config_and_judge, reranker_card_entries
from sentorder.reranking.judge_examples import read_judge_examples, write_judge_examples
from sentorder.reranking.settings import UNFITTED_FIELDS, JudgeTraining, RerankSettings
from sentorder.scoring.loading import model_folder
from sentorder.scoring.scorers import SCORERS
from sentorder.scoring.set.delta import base_encoder_folder
from sentorder.scoring.training import train_scorer
from sentorder.support.errors import InputError
from sentorder.support.hashes import content_hash
from sentorder.support.limits import MAX_SENTENCES
from sentorder.support.progress import track_progress

# For each scorer, the settings whose default in `sentorder train` is not that of the workflow.
DEFAULT_SETTINGS: dict[str, dict[str, Any]] = {
    "set": {"warmup_share": 0.05, "dropout": 0.0, "max_dev_documents": 500},
    "pair": {
        "warmup_share": 0.05,
        "dropout": 0.0,
        "directions": "one",
        "max_dev_pairs": 2000,
        "drop_above_tokens": None,
    },
}
MAX_JUDGE_DOCUMENTS = 5000
JUDGE_LEARNING_RATE = 2e-4  # lower than for a new judge, since this one is already trained
# The keys of counts.json that count dropped documents, and their wording in the log.
DROP_REASONS = {
    "empty": "empty",
    "one_sentence": "of one sentence",
    "leaked": "also in another split",
}

# `sentorder.evaluate`, which is passed in because it is in a higher layer.
Evaluate = Callable[[Iterable[Any]], dict[str, float]]

log = logging.getLogger(__name__)


def train_orderer(
    files: dict[str, Path],
    read_options: own_files.Options,
    out: Path,
    scorer: str,
    overrides: dict[str, Any],
    evaluate: Evaluate,
    encoder: str | None = None,
    start_from: str | None = None,
    device: str = "auto",
    judge: bool = False,
) -> dict[str, Any]:
    """Train an ordering model, test it, write it to the folder `out`, and return its card.

    `files` maps "train", and optionally "dev" and "test", to the user's files. `overrides` are
    training settings, and any that the scorer does not have are ignored. The other arguments are
    the flags of `sentorder train`.
    """
    if scorer not in SCORERS:
        raise InputError(f"Unknown scorer '{scorer}'. Use one of: {', '.join(SCORERS)}.")
    settings_class = import_module(SCORERS[scorer].module).Settings
    start = find_starting_model(start_from, encoder, scorer)
    if start:
        encoder = read_card(start)["settings"]["encoder"]
    elif not encoder and settings_class.model_fields["encoder"].is_required():
        encoder = READY_ENCODER
    if judge and not (start and "rerank" in read_card(start)):
        raise InputError(
            "--judge needs a model that reranks to start from, such as the ready one. Drop "
            "--scorer, --encoder and --start-from."
        )
    values = DEFAULT_SETTINGS.get(scorer, {}) | overrides | {"encoder": encoder}
    values = {name: value for name, value in values.items() if name in settings_class.model_fields}
    settings = settings_class(**values)
    check_destination(out, "ordering", *files.values())

    with tempfile.TemporaryDirectory() as temporary_folder:
        splits = Path(temporary_folder)
        counts = split_user_files(splits, files, read_options, settings.seed)
        encoder_source = resolve_encoder(start, encoder)
        inherited_entries = {}
        if start:  # read now, so that a problem with the language model shows before training
            inherited_entries = reranker_card_entries(start)
            inherited_entries["encoder"] = read_card(start)["encoder"]
        identity = run_identity(splits, scorer, settings.model_dump(), encoder_source, start)
        with staging_folder(out, "ordering", identity) as folder:
            train_scorer(folder, scorer, splits, encoder_source, settings, start, device)
            card = read_card(folder) | inherited_entries
            card["data"]["files"] = {split: path.name for split, path in files.items()}
            card["data"]["splits"] = counts
            write_card(folder, card)
            if start:
                copy_judge(start, folder)
                if judge:
                    fine_tune_judge(folder, start, splits, device)
            metrics = measure_model(folder, splits / "test.parquet", device, evaluate)
            write_card(folder, read_card(folder) | {"test": metrics})
    return read_card(out)


def find_starting_model(start_from: str | None, encoder: str | None, scorer: str) -> Path | None:
    """Return the folder of the model to fine-tune, or None to start from a pretrained encoder.

    By default it is the ready model, unless an encoder or another scorer is named.
    """
    if not start_from:
        return READY_FOLDER if scorer == READY_SCORER and not encoder else None
    if encoder:
        raise InputError("The --start-from model has its own encoder. Drop it, or drop --encoder.")
    start = model_folder(start_from)
    if read_card(start)["scorer"] != READY_SCORER or scorer != READY_SCORER:
        raise InputError("--start-from works only with set models. Name one, and drop --scorer.")
    return start


def split_user_files(
    splits: Path, files: dict[str, Path], read_options: own_files.Options, seed: int
) -> dict[str, dict[str, int]]:
    """Write train, dev and test to the folder `splits`, and log and return their counts."""
    settings = SplitSettings(max_sentences=MAX_SENTENCES, seed=seed)
    name = files["train"].name
    split_corpus(splits, name, READERS["documents"], files, read_options, settings, False, [])
    counts = COUNTS_FORMAT.read_json(splits / "counts.json")["splits"]
    log.info(describe_splits(counts))
    return counts


def describe_splits(counts: dict[str, dict[str, int]]) -> str:
    """Return a message with the size of each split, and the number of documents left out."""
    sizes = [f"{split_counts['documents']:,} {split}" for split, split_counts in counts.items()]
    message = f"Documents: {', '.join(sizes)}."
    dropped = []
    for key, reason in DROP_REASONS.items():
        total = sum(split_counts[key] for split_counts in counts.values())
        if total:
            dropped.append(f"{total:,} {reason}")
    if dropped:
        message += f" Left out: {', '.join(dropped)}."
    return message


def resolve_encoder(start: Path | None, encoder: str | None) -> str:
    """Return the encoder as an absolute folder or a pinned hub name, or "" if there is none."""
    # A starting model supplies its own encoder, wherever that first came from.
    source = str(base_encoder_folder(start)) if start else encoder
    return absolute_source(pin_source(source, Path())) if source else ""


def run_identity(
    splits: Path, scorer: str, settings: dict[str, Any], encoder: str, start: Path | None
) -> list[Any]:
    """Return everything that must be unchanged for a run to resume from an earlier checkpoint."""
    is_local_encoder = bool(encoder) and Path(encoder).is_dir()
    encoder_identity = content_hash(Path(encoder)) if is_local_encoder else encoder
    start_identity = content_hash(start) if start else None
    return [content_hash(splits), scorer, settings, encoder_identity, start_identity]


def fine_tune_judge(model: Path, start: Path, splits: Path, device: str) -> None:
    """Train the judge in the folder `model` further on the user's documents, and replace it.

    The candidate orders of the training examples come from `start`, because `model` has memorized
    those documents. The candidates for dev come from `model`.
    """
    from sentorder.reranking.judge_training import train_judge  # peft is slow to import

    documents = {}
    examples = {}
    training = JudgeTraining(learning_rate=JUDGE_LEARNING_RATE)
    for split, candidate_model, max_documents in (
        ("train", start, MAX_JUDGE_DOCUMENTS),
        ("dev", model, training.max_dev_examples),
    ):
        documents[split] = read_documents(splits / f"{split}.parquet")[:max_documents]
        folder = model / "resume" / split
        write_judge_examples(folder, candidate_model, {split: documents[split]}, device=device)
        examples[split] = read_judge_examples(folder, split, documents[split], is_mix=False)
    config, old_judge = read_config_and_judge(start, {})
    train_judge(model, config, old_judge, examples["train"], examples["dev"], training, device)
    # A user's dev documents may be few, so the weights stay near those of `start`. The new head has
    # absorbed its `judge_weight`.
    prior_weights = config.model_dump(include=set(PRIOR_WEIGHTS)) | {"judge_weight": 1.0}
    inherited = config.model_dump(include={"language_model", *UNFITTED_FIELDS})
    settings = RerankSettings(**inherited, ks=(16, 24), margins=(2, 3))
    refit_reranker(model, documents["dev"], settings, prior_weights, device)


def measure_model(model: Path, split: Path, device: str, evaluate: Evaluate) -> dict[str, float]:
    """Shuffle and order each document of a split as `sentorder order` would, and return metrics."""
    documents = read_documents(split)
    shuffles = []
    shuffled_documents = []
    for document in documents:
        shuffle = canonical_order(document.sentences, document.id)
        shuffles.append(shuffle)
        shuffled_documents.append([document.sentences[i] for i in shuffle])
    orderer = Orderer.load(model, device=device, any_language=True)
    results = orderer.order_each(shuffled_documents)
    results = track_progress(results, "Testing", len(documents), "documents")
    gold_positions = [
        [shuffle[i] for i in result.order]
        for result, shuffle in zip(results, shuffles, strict=True)
    ]
    return evaluate(gold_positions)


def train_titles(
    corpus: Path, out: Path, min_words: int, seed: int, encoding: str | None
) -> dict[str, Any]:
    """Train a title model on a folder of Markdown, write it to `out`, and return its card."""
    from sentorder.generation.titles import model, training

    check_destination(out, "titles", corpus)
    if not corpus.is_dir():
        raise InputError(f"{corpus} is not a folder. Name a folder of Markdown files.")
    with tempfile.TemporaryDirectory() as temporary_folder:
        splits = Path(temporary_folder)
        settings = SectionSplitSettings(min_words=min_words, seed=seed)
        # Training holds out its own folds to fit the mixing weights, so no test split is needed.
        settings = settings.model_copy(update={"test_share": 0})
        read_options = markdown.Options(encoding=encoding)
        reader = READERS["markdown"]
        split_sections(splits, str(corpus), reader, {"all": corpus}, read_options, settings)
        with staging_folder(out, "titles", TITLES_FILE) as folder:
            training.train(folder, splits / "train.parquet")
    return model.TITLE_MODEL.read_json(out / TITLES_FILE)["card"]
