"""The model that a command loads."""

from typing import TYPE_CHECKING

from sentorder.commands.options import reranking
from sentorder.models.ready import READY_NAME

if TYPE_CHECKING:
    from sentorder.orderer import Orderer


def load_orderer(
    model: str | None, device: str, rerank: bool | None, language_model: str | None
) -> "Orderer":
    """The ready model is named, since the command has already seen to the text's language."""
    from sentorder.orderer import Orderer

    wanted = reranking(rerank, language_model)
    return Orderer.load(model or READY_NAME, device=device, rerank=wanted)
