"""What `check` can check among the files that it is given, and what it must skip."""

import logging
from dataclasses import dataclass, field, replace
from pathlib import Path

from sentorder.inputs.file import Reading, UserFile
from sentorder.inputs.language import require_mostly_english
from sentorder.inputs.passages import Contents, Passage
from sentorder.inputs.reading import markdown_under, read
from sentorder.mending.constraints import Constraints
from sentorder.mending.given import constraints_of
from sentorder.support.errors import InputError
from sentorder.text.english import require_english

log = logging.getLogger(__name__)


@dataclass
class Gathered:
    paths: list[Path]
    files: list[Contents] = field(default_factory=list)  # with just the passages to check
    constraints: list[Constraints] = field(default_factory=list)  # of each passage
    unread: int = 0  # files that are bad input
    skipped: int = 0  # passages and files that were read, and cannot be checked

    @classmethod
    def of(cls, named: list[Path], reading: Reading, only_english: bool) -> "Gathered":
        gathered = cls(list(dict.fromkeys(path for each in named for path in expanded(each))))
        for path in gathered.paths:
            try:
                gathered.add(UserFile(path, reading, is_worked_on=True), only_english)
            except InputError as error:
                if len(gathered.paths) == 1:
                    raise
                gathered.unread += 1
                log.warning("Skipped: %s", error)
        return gathered

    def add(self, file: UserFile, only_english: bool) -> None:
        if file.is_empty:
            return
        contents = read(file, with_steps=True)
        if only_english:
            require_mostly_english(contents.passages, file)
        movable = [passage for passage in contents.passages if passage.can_move]
        units = sum(len(passage.sentences) for passage in contents.passages)
        if not movable and units + contents.held > 1:
            self.skip(f"{file}: nothing was checked, since no two units are free to change places.")
        kept = [passage for passage in movable if self.fits(passage, contents, only_english)]
        contents = replace(contents, passages=kept)
        constraints = constraints_of(contents, Constraints())
        for passage, given in zip(kept, constraints, strict=True):
            given.check_as_given(len(passage.sentences), passage.place)
        self.files.append(contents)
        self.constraints += constraints

    def fits(self, passage: Passage, contents: Contents, only_english: bool) -> bool:
        try:
            passage.check_limits(contents.text)
            if only_english:
                require_english(passage.sentences, passage.place)
        except InputError as error:
            self.skip(error)
            return False
        return True

    def skip(self, reason: object) -> None:
        self.skipped += 1
        log.warning("Skipped: %s", reason)

    def log_omissions(self) -> None:
        counts = {
            "skipped above": self.skipped + self.unread,
            "sentences in markup": sum(contents.held for contents in self.files),
            "passages of references": sum(contents.citing for contents in self.files),
        }
        if listed := [f"{count:,} {what}" for what, count in counts.items() if count]:
            log.info("Not checked: %s.", ", and ".join(listed))


def expanded(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    if not (found := list(markdown_under(path))):
        raise InputError(f"{path} holds no Markdown. Name its files.")
    return found
