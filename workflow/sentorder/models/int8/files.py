"""The files of a pretrained model, read without transformers, which takes seconds to import."""

from pathlib import Path

from tokenizers import Tokenizer

from sentorder.models.int8.configs import config_of
from sentorder.models.weights import ENCODER_FILE
from sentorder.support.storage import unreadable

NARROWEST = 256  # below this, rounding costs accuracy and saves no time


def is_worth_rounding(folder: Path) -> bool:
    is_plain = all((folder / name).exists() for name in ("tokenizer.json", ENCODER_FILE))
    return is_plain and config_of(folder).get("hidden_size", 0) >= NARROWEST


def tokenizer_of(folder: Path) -> Tokenizer:
    try:
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # it raises no narrower class
        raise unreadable(folder / "tokenizer.json", error) from error
    tokenizer.no_padding()
    tokenizer.no_truncation()
    tokenizer.encode_special_tokens = True  # a user's "[SEP]" is text
    return tokenizer
