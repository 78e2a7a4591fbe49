"""The model that a command loads."""

from typing import TYPE_CHECKING

from sentorder.commands.options import reranking

if TYPE_CHECKING:
    from sentorder.orderer.orderer import Orderer


def load_orderer(
    model: str | None, device: str, rerank: bool | None, language_model: str | None
) -> "Orderer":
    """Load a model that takes any language, since the command has already checked the text's."""
    from sentorder.orderer.orderer import Orderer

    wanted = reranking(rerank, language_model)
    return Orderer.load(model, device=device, rerank=wanted, any_language=True)
