"""What the title model reads in a section's text."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sentorder.generation.titles.bigrams import Bigrams
from sentorder.generation.words import FUNCTION_WORDS, phrases, stem


@dataclass
class Stem:
    position: int  # of its first occurrence, in words
    forms: Counter = field(default_factory=Counter)  # in lower case
    capitalised: int = 0  # occurrences with a capital, other than at the start of a phrase

    @property
    def count(self) -> int:
        return self.forms.total()


class Body:
    def __init__(self, text: str) -> None:
        self.stems: dict[str, Stem] = {}
        self.spellings: dict[str, Counter] = defaultdict(Counter)
        self.phrases: list[list[str]] = []
        self.length = 0
        for phrase in phrases(text):
            self.phrases.append([written.lower() for written in phrase])
            for i, (written, word) in enumerate(zip(phrase, self.phrases[-1], strict=True)):
                self.length += 1
                if word not in FUNCTION_WORDS:
                    entry = self.stems.setdefault(stem(word), Stem(self.length))
                    entry.forms[word] += 1
                    entry.capitalised += i > 0 and written != word
                    # A capital at the start of a phrase says little about the word.
                    self.spellings[word][written] += 10 if i else 1
        self.bigrams = Bigrams.count(self.phrases)

    def spelling(self, word: str) -> str:
        return self.spellings[word].most_common(1)[0][0]
