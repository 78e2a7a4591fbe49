"""A markdown-it parser that also records the position of each piece of inline markup."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin


@cache
def get_markdown_parser(*disabled_rules: str) -> MarkdownIt:
    """Return a cached parser. Escapes and link definitions remain tokens of their own."""
    markdown = MarkdownIt(options_update={"inline_definitions": True})
    markdown.enable(["table", "strikethrough"]).use(front_matter_plugin).use(admon_plugin)
    markdown.use(dollarmath_plugin, double_inline=True, allow_digits=False)
    markdown.inline.ruler.after("text", "record_spans", record_spans)
    return markdown.disable(["text_join", *disabled_rules])


def record_spans(state: StateInline, silent: bool) -> bool:
    """Run the other inline rules, and store their tokens' offsets in `token.meta["span"]`.

    This is itself an inline rule. The offsets are (start, end) in the paragraph's source.
    """
    start = state.pos
    token_count = len(state.tokens)
    other_rules = (rule for rule in state.md.inline.ruler.getRules("") if rule is not record_spans)
    if silent or not any(rule(state, False) for rule in other_rules):
        return False
    for token in state.tokens[token_count:]:
        token.meta.setdefault("span", (start, state.pos))
    return True
