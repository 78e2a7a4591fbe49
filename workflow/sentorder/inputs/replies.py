"""Find the order in a chat model's reply, which may also hold reasoning, quotes or a refusal."""

import re
from collections import Counter

from sentorder.inputs.answers import find_index_runs, is_permutation
from sentorder.text.fingerprint import text_fingerprint
from sentorder.text.indices import normalize_indices

# The number of an item at the start of a line, as in "2. ", "2) " or "**2.** ". Text must follow.
LIST_MARKER_PATTERN = re.compile(r"(?m)^[ \t*#(-]*(\d{1,3})[.):]\**[ \t]+(?=\S)")
INTEGER_PATTERN = re.compile(r"-?\d{1,9}")


def find_reply_order(reply: str, size: int) -> list[int]:
    """Return the indices, as written, that a reply gives for `size` units, or [] if it gives none.

    The last complete order wins, since an answer follows its reasoning. The input's own order wins
    only if there is no other, since a reply may just be listing the units. Without a complete
    order, the longest run of indices counts if it has more than half of the units.
    """
    text = normalize_indices(reply)
    markers = list(map(int, LIST_MARKER_PATTERN.findall(text)))
    if len(markers) > 1 and markers == list(range(1, len(markers) + 1)):
        # These only count the places, as in "1. Sentence 3".
        text = LIST_MARKER_PATTERN.sub("", text)
        markers = []
    integers = list(map(int, INTEGER_PATTERN.findall(text)))
    runs = [markers, *find_index_runs(text)]
    complete = [run for run in (integers, *runs) if len(run) == size and is_permutation(run)]
    if complete:
        reordered = [run for run in complete if run != sorted(run)]
        return (reordered or complete)[-1]
    longest = max(reversed(runs), key=lambda run: len(set(run)))
    return longest if 2 * len(set(longest)) > size else []


def find_quoted_order(reply: str, sentences: list[str]) -> list[str] | None:
    """Return the sentences in the order in which a reply last quotes them all, or else None.

    Case, spacing and punctuation are ignored.
    """
    sentence_of = {text_fingerprint(sentence): sentence for sentence in sentences}
    if "" in sentence_of:
        return None
    # Longest first, because one sentence may start with another.
    pattern = "|".join(sorted(sentence_of, key=len, reverse=True))
    quoted = re.findall(pattern, text_fingerprint(reply))[-len(sentences) :]
    if Counter(quoted) != Counter(map(text_fingerprint, sentences)):
        return None
    return [sentence_of[key] for key in quoted]
