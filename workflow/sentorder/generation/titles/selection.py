"""The maximum-entropy model of whether a stem of the text is in its title."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import log_expit
from sklearn.feature_extraction.text import ENGLISH_STOP_WORDS
from sklearn.linear_model import LogisticRegression

from sentorder.generation.titles.body import Body
from sentorder.generation.words import content_words, stem, tag
from sentorder.support.errors import InputError

TAG_GROUPS = ("NN", "JJ", "VBG", "VB", "CD")


@dataclass
class Selector:
    sections: int
    in_bodies: dict[str, int]  # the number of training sections whose text has each stem
    in_titles: dict[str, int]  # the number of those whose title has it too
    coefficients: list[float]  # the last is the intercept

    @classmethod
    def fit(
        cls, bodies: Sequence[Body], titles: Sequence[str], groups: Sequence[str]
    ) -> "Selector":
        chosen = [
            set(map(stem, content_words(title))) & set(body.stems)
            for body, title in zip(bodies, titles, strict=True)
        ]
        in_bodies = Counter(name for body in bodies for name in body.stems)
        in_titles = Counter(name for names in chosen for name in sorted(names))
        if not 0 < in_titles.total() < in_bodies.total():
            raise InputError("No training title picks words from its text. Add more sections.")
        features, labels = [], []
        for group in dict.fromkeys(groups):
            members = [i for i, other in enumerate(groups) if other == group]
            # A test section is not in the counts, so a training section must not see its own file.
            own_bodies = Counter(name for i in members for name in bodies[i].stems)
            own_titles = Counter(name for i in members for name in chosen[i])
            others = cls(
                len(bodies) - len(members),
                {name: in_bodies[name] - count for name, count in own_bodies.items()},
                {name: in_titles[name] - own_titles[name] for name in own_bodies},
                [],
            )
            features += [others.features(bodies[i]) for i in members]
            labels += [name in chosen[i] for i in members for name in bodies[i].stems]
        fitted = LogisticRegression(solver="newton-cholesky").fit(np.concatenate(features), labels)
        return cls(len(bodies), in_bodies, in_titles, [*fitted.coef_[0], *fitted.intercept_])

    def idf(self, name: str) -> float:
        return math.log((self.sections + 1) / (self.in_bodies.get(name, 0) + 1))

    def tf_idf(self, body: Body) -> np.ndarray:
        return np.array([entry.count * self.idf(name) for name, entry in body.stems.items()])

    def features(self, body: Body) -> np.ndarray:
        rows = []
        for name, entry in body.stems.items():
            word = entry.forms.most_common(1)[0][0]
            group = next((group for group in TAG_GROUPS if tag(word).startswith(group)), None)
            titled = (self.in_titles.get(name, 0) + 0.1) / (self.in_bodies.get(name, 0) + 5)
            rows.append(
                [
                    *(math.log(entry.count), self.idf(name), math.log(body.length)),
                    *(math.log(entry.position), entry.position / body.length, entry.position <= 25),
                    *(
                        math.log(titled),
                        entry.capitalised / entry.count,
                        word in ENGLISH_STOP_WORDS,
                    ),
                    *(group == other for other in TAG_GROUPS),
                ]
            )
        tf_idf = self.tf_idf(body)
        return np.c_[tf_idf / (tf_idf.max() or 1), rows]

    def log_probabilities(self, body: Body) -> np.ndarray:
        return log_expit(self.features(body) @ self.coefficients[:-1] + self.coefficients[-1])
