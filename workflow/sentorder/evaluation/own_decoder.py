"""A user's decoder: a function in the local folder, from a `Problem` to an order or a `Result`."""

import operator
import re
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np

from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.result import Result
from sentorder.support.errors import InputError

TRIAL = np.array([[0, 0.2, 0.9], [0.7, 0, 0.8], [0.1, 0.3, 0]])


class OwnDecoder:
    def __init__(self, folder: Path, name: str) -> None:
        """`name` is `module:function`."""
        self.folder, (self.module, self.function) = folder.resolve(), name.split(":")
        self.given_folder = folder
        path = folder.joinpath(*self.module.split("."))
        self.file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if not self.file.is_file():
            raise InputError(f"params.yaml: {self.file} does not exist. Correct `decode.own`.")

    def sources(self) -> list[Path]:
        """Return its file, and the local modules that it names, however it imports them."""
        files = self.given_folder.rglob("*.py")
        modules = {f: f.parent.name if f.stem == "__init__" else f.stem for f in files}
        found = [self.file]
        words = set(self.module.split("."))
        for file in found:
            words.update(re.findall(r"\w+", file.read_text("utf-8", "replace")))
            found += [
                other for other, name in modules.items() if name in words and other not in found
            ]
        return sorted(found)

    def try_out(self) -> None:
        """Raise what a job would, without the wait."""
        terms = {"adjacency": TRIAL, "first": TRIAL[0], "last": TRIAL[1]}
        problem = Problem(TRIAL, np.triu(TRIAL) > 0, 10, 10.0, terms=terms)
        self.loaded  # noqa: B018 (a failure to load has nothing to do with the document)
        try:
            self(problem.renumbered(np.arange(3)))
        except InputError as error:
            raise InputError(f"On a trial document of 3 sentences, {error}") from error

    @cached_property
    def loaded(self) -> Callable[[Problem], Any]:
        if str(self.folder) not in sys.path:
            sys.path.append(str(self.folder))
            # Python can miss an edit that is made within a second of its bytecode.
            sys.dont_write_bytecode = True
        with self.reporting("cannot be imported"):
            module = resolve_name(f"{self.module}:")
        if not self.file.samefile(getattr(module, "__file__", None) or self.folder):
            raise InputError(f"{self.file} has the name of an installed module. Rename it.")
        if not callable(function := getattr(module, self.function, None)):
            raise InputError(f"{self.file} has no function `{self.function}`. Add or rename one.")
        return function

    def __call__(self, problem: Problem) -> Result:
        function, size = self.loaded, len(problem.p)
        with self.reporting("failed"):
            answer = function(replace(problem, p=problem.p.copy()))
        given = answer.order if isinstance(answer, Result) else answer
        try:
            order = list(map(operator.index, given))
        except TypeError:
            order = []
        if sorted(order) != list(range(size)):
            raise InputError(
                f"`{self.function}` in {self.file} returned {' '.join(repr(given).split()):.60}. "
                f"Return each index from 0 to {size - 1} once."
            )
        return (
            replace(answer, order=order) if isinstance(answer, Result) else problem.unproved(order)
        )

    @contextmanager
    def reporting(self, fault: str) -> Iterator[None]:
        try:
            yield
        except (Exception, SystemExit) as error:  # a user's code may raise anything
            frames = traceback.extract_tb(error.__traceback__)
            theirs = [f for f in frames if Path(f.filename).is_relative_to(self.folder)]
            line = (
                f" at {Path(theirs[-1].filename).name}, line {theirs[-1].lineno}" if theirs else ""
            )
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(
                f"the decoder in {self.file} {fault}{line} ({cause}). Mend it: it takes one "
                "`Problem`, and returns an order."
            ) from error
