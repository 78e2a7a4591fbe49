"""Word statistics of the text to be titled."""

from collections import Counter, defaultdict
from dataclasses import dataclass, field

from sentorder.generation.titles.bigrams import Bigrams
from sentorder.generation.words import FUNCTION_WORDS, split_phrases, stem


@dataclass
class StemStatistics:
    """The occurrences of one stem in a text."""

    first_position: int  # in words, counted from 1
    forms: Counter = field(default_factory=Counter)  # the count of each lower-case word form
    capitalized_count: int = 0  # occurrences with a capital, other than at the start of a phrase

    @property
    def count(self) -> int:
        """The number of occurrences, in any form."""
        return self.forms.total()

    @property
    def most_common_form(self) -> str:
        """The lower-case word form that occurs most often."""
        return self.forms.most_common(1)[0][0]


class Body:
    """The body text of a section or article, reduced to what the title models need.

    `stems` (in order of first occurrence) and `spellings` cover content words only. `phrases`,
    `bigrams` and `word_count` cover all words.
    """

    def __init__(self, text: str) -> None:
        self.stems: dict[str, StemStatistics] = {}
        self.spellings: dict[str, Counter] = defaultdict(Counter)
        self.phrases: list[list[str]] = []
        self.word_count = 0
        for phrase in split_phrases(text):
            lower_phrase = [spelling.lower() for spelling in phrase]
            self.phrases.append(lower_phrase)
            for position, (spelling, word) in enumerate(zip(phrase, lower_phrase, strict=True)):
                self.word_count += 1
                if word in FUNCTION_WORDS:
                    continue
                statistics = self.stems.setdefault(stem(word), StemStatistics(self.word_count))
                statistics.forms[word] += 1
                if position > 0 and spelling != word:
                    statistics.capitalized_count += 1
                # A capital at the start of a phrase says little about the word, so it counts less.
                self.spellings[word][spelling] += 10 if position > 0 else 1
        self.bigrams = Bigrams.from_sequences(self.phrases)

    def usual_spelling(self, word: str) -> str:
        """Return a lower-case content word as the text usually capitalizes it."""
        return self.spellings[word].most_common(1)[0][0]
