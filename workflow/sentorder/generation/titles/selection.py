"""The maximum-entropy model of whether a stem of a text appears in the text's title."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression

from sentorder.generation.titles.body import Body
from sentorder.generation.words import content_words, pos_tag, stem
from sentorder.support.errors import InputError

# Part-of-speech tags are one-hot encoded by the first of these prefixes that they have.
TAG_PREFIXES = ("NN", "JJ", "VBG", "VB", "CD")


@dataclass
class StemSelector:
    """A logistic regression over stems, with the corpus counts that its features need."""

    sections: int  # the number of training sections
    in_bodies: dict[str, int]  # for each stem, the number of sections whose text has it
    in_titles: dict[str, int]  # for each stem, the number of those sections whose title has it too
    coefficients: list[float]  # the last is the intercept

    @classmethod
    def fit(
        cls, bodies: Sequence[Body], titles: Sequence[str], groups: Sequence[str]
    ) -> "StemSelector":
        """Fit the model on sections and their titles. `groups` names the file of each section."""
        title_stems = [
            set(map(stem, content_words(title))) & set(body.stems)
            for body, title in zip(bodies, titles, strict=True)
        ]
        in_bodies = Counter(term for body in bodies for term in body.stems)
        in_titles = Counter(term for terms in title_stems for term in sorted(terms))
        if not 0 < in_titles.total() < in_bodies.total():
            raise InputError(
                "The training titles use none, or all, of the words in their sections. "
                "Add more sections."
            )
        features = []
        labels = []
        for group in dict.fromkeys(groups):
            members = [i for i, section_group in enumerate(groups) if section_group == group]
            # A test section's file is not in the counts, so the features of a training section are
            # computed without its own file too.
            group_in_bodies = Counter(term for i in members for term in bodies[i].stems)
            group_in_titles = Counter(term for i in members for term in title_stems[i])
            without_group = cls(
                len(bodies) - len(members),
                {term: in_bodies[term] - group_in_bodies[term] for term in group_in_bodies},
                {term: in_titles[term] - group_in_titles[term] for term in group_in_bodies},
                coefficients=[],
            )
            for i in members:
                features.append(without_group.features(bodies[i]))
                labels += [term in title_stems[i] for term in bodies[i].stems]
        regression = LogisticRegression(solver="newton-cholesky")
        regression.fit(np.concatenate(features), labels)
        coefficients = [*regression.coef_[0], *regression.intercept_]
        return cls(len(bodies), in_bodies, in_titles, coefficients)

    def idf(self, term: str) -> float:
        """Return the smoothed inverse document frequency of a stem."""
        return math.log((self.sections + 1) / (self.in_bodies.get(term, 0) + 1))

    def tf_idf(self, body: Body) -> np.ndarray:
        """Return the TF-IDF of each stem in `body.stems`."""
        return np.array(
            [statistics.count * self.idf(term) for term, statistics in body.stems.items()]
        )

    def features(self, body: Body) -> np.ndarray:
        """Return a row of features for each stem in `body.stems`.

        The first column is TF-IDF, relative to the largest in the text.
        """
        rows = []
        for term, statistics in body.stems.items():
            word = statistics.most_common_form
            tag_prefix = next(filter(pos_tag(word).startswith, TAG_PREFIXES), None)
            # How often titles use this stem, smoothed toward 0.1 / 5 = 2% for a rare stem.
            title_rate = (self.in_titles.get(term, 0) + 0.1) / (self.in_bodies.get(term, 0) + 5)
            rows.append(
                [
                    math.log(statistics.count),
                    self.idf(term),
                    math.log(body.word_count),
                    math.log(statistics.first_position),
                    statistics.first_position / body.word_count,
                    statistics.first_position <= 25,  # roughly the first sentence
                    math.log(title_rate),
                    statistics.capitalized_count / statistics.count,
                    word in ENGLISH_STOP_WORDS,
                    *(tag_prefix == prefix for prefix in TAG_PREFIXES),
                ]
            )
        tf_idf = self.tf_idf(body)
        return np.c_[tf_idf / (tf_idf.max() or 1), rows]

    def log_probabilities(self, body: Body) -> np.ndarray:
        """Return the log probability that each stem in `body.stems` is in the title."""
        logits = self.features(body) @ self.coefficients[:-1] + self.coefficients[-1]
        return log_expit(logits)
