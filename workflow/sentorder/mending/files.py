"""What `check` can check among the files that it is given, and what it must skip."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path

from sentorder.inputs.file import ReadOptions, UserFile
from sentorder.inputs.folders import markdown_under, other_documents_under
from sentorder.inputs.language import require_mostly_known
from sentorder.inputs.passages import FileContents, Passage
from sentorder.inputs.reading import read
from sentorder.mending.constraints import Constraints
from sentorder.mending.file_constraints import constraints_of
from sentorder.support.errors import InputError
from sentorder.text.languages import Languages, UnknownLanguage, other_language

NOT_LEARNT = "The model has not learnt that language."

log = logging.getLogger(__name__)


@dataclass
class FilesToCheck:
    paths: list[Path]
    known: Languages
    files: list[FileContents] = field(default_factory=list)  # with just the passages to check
    constraints: list[Constraints] = field(default_factory=list)  # of each passage
    unread: int = 0  # files that are bad input
    skipped: int = 0  # passages and files that were read, and cannot be checked
    passed_over: list[Path] = field(default_factory=list)  # a folder's text that is not Markdown

    @classmethod
    def of(cls, named: list[Path], reading: ReadOptions, known: Languages) -> "FilesToCheck":
        paths = dict.fromkeys(path for each in named for path in expanded(each))
        others = (path for each in named if each.is_dir() for path in other_documents_under(each))
        gathered = cls(list(paths), known)
        gathered.passed_over = [path for path in dict.fromkeys(others) if path not in paths]
        for path in gathered.paths:
            try:
                gathered.add(UserFile(path, reading, is_worked_on=True))
            except UnknownLanguage as error:
                gathered.skip(f"{path}: it reads as '{error.language}'. {NOT_LEARNT}")
            except InputError as error:
                if len(gathered.paths) == 1:
                    raise
                gathered.unread += 1
                log.warning("Skipped: %s", error)
        return gathered

    @property
    def is_incomplete(self) -> bool:
        return bool(self.skipped or self.passed_over)

    def add(self, file: UserFile) -> None:
        if file.is_empty:
            return
        contents = read(file, with_steps=True)
        require_mostly_known(contents.passages, file, self.known)
        movable = [passage for passage in contents.passages if passage.can_move]
        units = sum(len(passage.sentences) for passage in contents.passages)
        if not movable and units + contents.held > 1:
            self.skip(f"{file}: nothing was checked, since no two units are free to change places.")
        kept = [passage for passage in movable if self.fits(passage, contents)]
        contents = replace(contents, passages=kept)
        constraints = constraints_of(contents, Constraints())
        for passage, given in zip(kept, constraints, strict=True):
            given.check_as_given(len(passage.sentences), passage.place)
        self.files.append(contents)
        self.constraints += constraints

    def fits(self, passage: Passage, contents: FileContents) -> bool:
        try:
            passage.check_limits(contents.text)
        except InputError as error:
            self.skip(error)
            return False
        if language := other_language(passage.sentences, self.known):
            self.skip(f"{passage.place}: it reads as '{language}'. {NOT_LEARNT}")
        return not language

    def skip(self, reason: object) -> None:
        self.skipped += 1
        log.warning("Skipped: %s", reason)

    def log_omissions(self) -> None:
        counts = {
            "skipped above": self.skipped + self.unread,
            "sentences in markup": sum(contents.held for contents in self.files),
            "passages of references": sum(contents.citing for contents in self.files),
        }
        if self.passed_over:
            files = "text files that are" if len(self.passed_over) > 1 else "text file that is"
            counts[f"{files} not Markdown, such as {self.passed_over[0]}"] = len(self.passed_over)
        if listed := [f"{count:,} {what}" for what, count in counts.items() if count]:
            log.info("Not checked: %s.", ", and ".join(listed))


def expanded(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := list(markdown_under(path))):
        raise InputError(f"{path} holds no Markdown. Name its files.")
    return found
