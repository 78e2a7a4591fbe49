"""Run `check` on files and folders: find the passages to check, and count what is skipped."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.folders import find_markdown_files, find_other_documents
from sentorder.inputs.language import check_main_language
from sentorder.inputs.passages import FileContents, Passage
from sentorder.inputs.reading import read_user_file
from sentorder.mending.constraints import Constraints
from sentorder.mending.file_constraints import passage_constraints
from sentorder.support.errors import InputError
from sentorder.text.languages import Languages, UnknownLanguage, detect_unknown_language

if TYPE_CHECKING:  # Importing the decoders is slow, and bad input should be refused before that.
    from sentorder.mending.moves import Checked

UNKNOWN_LANGUAGE_HINT = "The model was not trained on that language."

# Takes each passage's units, constraints and context, and yields each one's result in turn.
CheckFunction = Callable[[list[list[str]], list[Constraints], list[str]], Iterator["Checked"]]

log = logging.getLogger(__name__)


class CheckedPassage(NamedTuple):
    """The result of checking one passage, and the file that it is in."""

    contents: FileContents
    passage: Passage
    outcome: "Checked"


class CheckedFile(NamedTuple):
    """A file whose passages have all been checked."""

    contents: FileContents
    orders: list[Sequence[int]]  # each passage's order after its best suggestion, if it has one

    def fixed_text(self) -> str:
        """Return the file's text with the best suggestion for each passage applied."""
        from sentorder.inputs.editing import reorder_text

        return reorder_text(self.contents, self.orders)


@dataclass
class FilesToCheck:
    """The files of one `check` run, with counts of what was skipped and what was flagged."""

    paths: list[Path]
    languages: Languages  # those that the model was trained on, or None to accept any
    files: list[FileContents] = field(default_factory=list)  # with only the passages to check
    constraints: list[Constraints] = field(default_factory=list)  # one for each of `passages`
    unreadable: int = 0  # files that could not be read
    skipped: int = 0  # passages and files that were read, but cannot be checked
    non_markdown_paths: list[Path] = field(default_factory=list)  # text files ignored in folders
    # These two are updated as the results of `check` are consumed.
    flagged: int = 0  # passages with a suggestion
    truncated_places: list[str] = field(default_factory=list)  # passages read only in part

    @classmethod
    def from_paths(
        cls, paths: list[Path], read_options: ReadOptions, languages: Languages
    ) -> "FilesToCheck":
        """Read the named files, and the Markdown files in the named folders.

        A file that cannot be read is logged and skipped. If it is the only one, that is an error.
        """
        file_paths = dict.fromkeys(file for path in paths for file in expand_folder(path))
        folders = [path for path in paths if path.is_dir()]
        text_paths = dict.fromkeys(
            file for folder in folders for file in find_other_documents(folder)
        )
        to_check = cls(list(file_paths), languages)
        to_check.non_markdown_paths = [path for path in text_paths if path not in file_paths]
        for path in to_check.paths:
            try:
                to_check.add_file(UserFile(path, read_options, units_will_move=True))
            except UnknownLanguage as error:
                to_check.skip(f"{path}: it reads as '{error.language}'. {UNKNOWN_LANGUAGE_HINT}")
            except InputError as error:
                if len(to_check.paths) == 1:
                    raise
                to_check.unreadable += 1
                log.warning("Skipped: %s", error)
        return to_check

    @property
    def passages(self) -> list[Passage]:
        """The passages to check, from all the files in turn."""
        return [passage for contents in self.files for passage in contents.passages]

    @property
    def is_incomplete(self) -> bool:
        """Whether any readable passage or text file is left unchecked."""
        return bool(self.skipped or self.non_markdown_paths)

    def check(self, check_function: CheckFunction) -> Iterator[CheckedPassage | CheckedFile]:
        """Return an iterator over the results, which yields each as soon as it is ready.

        Each file gives a `CheckedPassage` per passage, and then a `CheckedFile`. `check_function`
        is called once, before this returns. If there are no passages it is not called, so it is a
        good place to load the model.
        """
        passages = self.passages
        outcomes: Iterator[Checked] = iter(())
        if passages:
            documents = [passage.sentences for passage in passages]
            contexts = [passage.context for passage in passages]
            outcomes = check_function(documents, self.constraints, contexts)
        return self._results_by_file(outcomes)

    def _results_by_file(
        self, outcomes: Iterator["Checked"]
    ) -> Iterator[CheckedPassage | CheckedFile]:
        """Yield the results of `check`, and update `flagged` and `truncated_places`."""
        for contents in self.files:
            orders: list[Sequence[int]] = []
            file_outcomes = islice(outcomes, len(contents.passages))
            for passage, outcome in zip(contents.passages, file_outcomes, strict=True):
                size = len(passage.sentences)
                if outcome.moves:
                    orders.append(outcome.moves[0].order(size))
                    self.flagged += 1
                else:
                    orders.append(range(size))
                if outcome.truncated:
                    self.truncated_places.append(passage.place)
                yield CheckedPassage(contents, passage, outcome)
            yield CheckedFile(contents, orders)

    def add_file(self, file: UserFile) -> None:
        """Read a file, and add those of its passages that can be checked, with their constraints.

        An empty file is ignored. Passages that are too long or in an unknown language are logged
        and counted as skipped, as is a file in which no two units can change places.
        """
        if file.is_empty:
            return
        contents = read_user_file(file, with_steps=True)
        check_main_language(contents.passages, file, self.languages)
        movable_passages = [passage for passage in contents.passages if passage.can_move]
        unit_count = sum(len(passage.sentences) for passage in contents.passages)
        if not movable_passages and unit_count + contents.fixed_sentence_count > 1:
            self.skip(f"{file}: nothing was checked, since no two units are free to change places.")
        passages = []
        for passage in movable_passages:
            if reason := self.reason_to_skip(passage, contents):
                self.skip(reason)
            else:
                passages.append(passage)
        contents = replace(contents, passages=passages)
        file_constraints = passage_constraints(contents, Constraints())
        for passage, constraints in zip(passages, file_constraints, strict=True):
            constraints.check_current_order(len(passage.sentences), passage.place)
        self.files.append(contents)
        self.constraints += file_constraints

    def reason_to_skip(self, passage: Passage, contents: FileContents) -> str | None:
        """Return a message if a passage is too long or in an unknown language, or else None."""
        try:
            passage.check_limits(contents.text)
        except InputError as error:
            return str(error)
        if language := detect_unknown_language(passage.sentences, self.languages):
            return f"{passage.place}: it reads as '{language}'. {UNKNOWN_LANGUAGE_HINT}"
        return None

    def skip(self, reason: str) -> None:
        """Count and log a passage or a file that cannot be checked."""
        self.skipped += 1
        log.warning("Skipped: %s", reason)

    def log_unchecked(self) -> None:
        """Log one line that counts everything that was not checked, if there is anything."""
        counts = {
            "skipped above": self.skipped + self.unreadable,
            "sentences in markup": sum(contents.fixed_sentence_count for contents in self.files),
            "passages of references": sum(
                contents.reference_passage_count for contents in self.files
            ),
        }
        if ignored := self.non_markdown_paths:
            subject = "text files that are" if len(ignored) > 1 else "text file that is"
            counts[f"{subject} not Markdown, such as {ignored[0]}"] = len(ignored)
        parts = [f"{count:,} {description}" for description, count in counts.items() if count]
        if parts:
            log.info("Not checked: %s.", ", and ".join(parts))


def expand_folder(path: Path) -> list[Path]:
    """Return the Markdown files under a folder, or just `path` if it is not a folder."""
    if not path.is_dir():
        return [path]
    markdown_paths = list(find_markdown_files(path))
    if not markdown_paths:
        raise InputError(f"{path} has no Markdown files. Name the files to check.")
    return markdown_paths
