"""Load and run a decoder that a user wrote, and report its faults in one line."""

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

# Arbitrary pairwise probabilities of three sentences, for `run_trial`.
TRIAL_MATRIX = np.array([[0, 0.2, 0.9], [0.7, 0, 0.8], [0.1, 0.3, 0]])


class OwnDecoder:
    """A user's function from a `Problem` to an order or a `Result`, callable as a built-in decoder.

    `name` is `module:function`, for a module in `folder`. The module is imported on first use.
    """

    def __init__(self, folder: Path, name: str) -> None:
        self.folder = folder
        self.resolved_folder = folder.resolve()
        self.module_name, self.function_name = name.split(":")
        path = folder.joinpath(*self.module_name.split("."))
        self.file = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
        if not self.file.is_file():
            raise InputError(f"params.yaml: {self.file} does not exist. Correct `decode.own`.")

    def source_files(self) -> list[Path]:
        """Return the decoder's file, and the files of the local modules that it may depend on.

        A module counts if its name appears as a word in one of these files, so it does not matter
        how it is imported.
        """
        module_names = {
            file: file.parent.name if file.stem == "__init__" else file.stem
            for file in self.folder.rglob("*.py")
        }
        files = [self.file]
        mentioned_names = set(self.module_name.split("."))
        for file in files:  # the list grows as dependencies are found
            mentioned_names.update(re.findall(r"\w+", file.read_text("utf-8", "replace")))
            for other_file, name in module_names.items():
                if name in mentioned_names and other_file not in files:
                    files.append(other_file)
        return sorted(files)

    def run_trial(self) -> None:
        """Run the decoder on a tiny problem, so that a fault is reported before any job starts."""
        terms = {"adjacency": TRIAL_MATRIX, "first": TRIAL_MATRIX[0], "last": TRIAL_MATRIX[1]}
        problem = Problem(TRIAL_MATRIX, np.triu(TRIAL_MATRIX) > 0, 10, 10.0, terms=terms)
        self.function  # noqa: B018 (import it first, so that an import error names no document)
        try:
            self(problem.renumbered(np.arange(3)))
        except InputError as error:
            raise InputError(f"On a trial document of 3 sentences, {error}") from error

    @cached_property
    def function(self) -> Callable[[Problem], Any]:
        """The user's function, imported on first access.

        The import adds the decoder's folder to `sys.path`, and stops Python from writing bytecode.
        """
        if str(self.resolved_folder) not in sys.path:
            sys.path.append(str(self.resolved_folder))
            # Cached bytecode can hide an edit that is made within a second of writing it.
            sys.dont_write_bytecode = True
        with self.reporting_errors("cannot be imported"):
            module = resolve_name(f"{self.module_name}:")
        imported_file = getattr(module, "__file__", None)
        if not imported_file or not self.file.samefile(imported_file):
            raise InputError(f"{self.file} has the name of an installed module. Rename it.")
        function = getattr(module, self.function_name, None)
        if not callable(function):
            raise InputError(
                f"{self.file} has no function `{self.function_name}`. Add or rename one."
            )
        return function

    def __call__(self, problem: Problem) -> Result:
        """Run the user's function, and check that it returns a permutation of the indices."""
        function = self.function
        size = len(problem.p)
        with self.reporting_errors("failed"):
            output = function(replace(problem, p=problem.p.copy()))
        raw_order = output.order if isinstance(output, Result) else output
        try:
            order = list(map(operator.index, raw_order))
        except TypeError:
            order = []
        if sorted(order) != list(range(size)):
            one_line = " ".join(repr(raw_order).split())
            raise InputError(
                f"`{self.function_name}` in {self.file} returned {one_line:.60}. "
                f"Return each index from 0 to {size - 1} once."
            )
        if isinstance(output, Result):
            return replace(output, order=order)
        return problem.heuristic_result(order)

    @contextmanager
    def reporting_errors(self, what_happened: str) -> Iterator[None]:
        """Turn any exception into an InputError that names the last line of user code that ran."""
        try:
            yield
        except (Exception, SystemExit) as error:  # a user's code may raise anything
            user_frames = [
                frame
                for frame in traceback.extract_tb(error.__traceback__)
                if Path(frame.filename).is_relative_to(self.resolved_folder)
            ]
            location = ""
            if user_frames:
                last_frame = user_frames[-1]
                location = f" at {Path(last_frame.filename).name}, line {last_frame.lineno}"
            cause = " ".join(f"{type(error).__name__}: {error}".split())
            raise InputError(
                f"the decoder in {self.file} {what_happened}{location} ({cause}). Fix it: it must "
                "take one `Problem` and return an order."
            ) from error
