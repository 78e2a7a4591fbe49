"""A title for text that has none."""

from sentorder.corpora.readers.markdown import sections
from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import TitleModel
from sentorder.generation.words import content_words

VERTICES = 100
TIME_LIMIT = 10.0


def texts_of(markdown: str, by_section: bool) -> list[tuple[str, str]]:
    """Return each section's heading and prose, or all the prose under no heading."""
    found = [(heading, text) for heading, text in sections(markdown) if content_words(text)]
    if not found and not markdown.lstrip().startswith(("#", "```")) and content_words(markdown):
        return [("", markdown)]  # indented plain text, which Markdown takes for code
    return found if by_section or not found else [("", "\n".join(text for _, text in found))]


def write_title(text: str, model: TitleModel, length: int | None) -> tuple[str, Result]:
    graph = model.scores(Body(text), VERTICES).graph(model.mix)
    k = min(length or model.default_length, graph.longest)
    result = select(k=k, time_limit=TIME_LIMIT, **graph.weights)
    title = graph.text(result.order)
    return title[0].upper() + title[1:] if title.split()[0].islower() else title, result
