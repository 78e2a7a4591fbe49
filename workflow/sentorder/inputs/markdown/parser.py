"""The Markdown parser, with the place of each piece of inline markup."""

from functools import cache

from markdown_it import MarkdownIt
from markdown_it.rules_inline import StateInline
from mdit_py_plugins.admon import admon_plugin
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.front_matter import front_matter_plugin


@cache
def parser(*without: str) -> MarkdownIt:
    """Escapes stay tokens of their own, and so do the definitions of links."""
    made = MarkdownIt(options_update={"inline_definitions": True})
    made.enable(["table", "strikethrough"]).use(front_matter_plugin).use(admon_plugin)
    made.use(dollarmath_plugin, double_inline=True, allow_digits=False)
    made.inline.ruler.after("text", "located", located)
    return made.disable(["text_join", *without])


def located(state: StateInline, silent: bool) -> bool:
    """Run the other rules, and note in `meta` where in the paragraph their tokens stand."""
    start, count = state.pos, len(state.tokens)
    others = (rule for rule in state.md.inline.ruler.getRules("") if rule is not located)
    if silent or not any(rule(state, False) for rule in others):
        return False
    for token in state.tokens[count:]:
        token.meta.setdefault("span", (start, state.pos))
    return True
