"""A title for text that has none."""

import re

from sentorder.corpora.own.plain import blocks
from sentorder.corpora.readers.markdown import sections
from sentorder.decoding.result import Result
from sentorder.decoding.select import select
from sentorder.generation.titles.body import Body
from sentorder.generation.titles.model import TitleModel
from sentorder.generation.words import content_words

MARKDOWN_BLOCK = re.compile(r"^(#{1,6} |```)", re.MULTILINE)
VERTICES = 100
TIME_LIMIT = 10.0


def texts_of(text: str, is_markdown: bool, by_section: bool) -> list[tuple[str, str]]:
    """Return each section's heading and prose, or all the prose under no heading."""
    if is_markdown or by_section or MARKDOWN_BLOCK.search(text):
        parts = list(sections(text))
    else:  # Markdown would take indented prose for code
        parts = [("", " ".join(" ".join(lines).split())) for _, lines in blocks(text)]
    found = [(heading, prose) for heading, prose in parts if content_words(prose)]
    return found if by_section or not found else [("", "\n".join(prose for _, prose in found))]


def write_title(text: str, model: TitleModel, length: int | None) -> tuple[str, Result]:
    graph = model.scores(Body(text), VERTICES).graph(model.mix)
    k = min(length or model.default_length, graph.longest)
    result = select(k=k, time_limit=TIME_LIMIT, **graph.weights)
    title = graph.text(result.order)
    return title[0].upper() + title[1:] if title.split()[0].islower() else title, result
