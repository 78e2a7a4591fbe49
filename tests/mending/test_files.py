"""Checking files through the library, with a fake checking function."""

from sentorder.inputs.file import ReadOptions
from sentorder.mending.files import CheckedFile, CheckedPassage, FilesToCheck
from sentorder.mending.moves import Checked, Move


def files_to_check(folder, **texts):
    for name, text in texts.items():
        (folder / f"{name}.md").write_text(text)
    return FilesToCheck.from_paths([folder], ReadOptions(), None)


def test_each_result_is_yielded_before_the_next_passage_is_checked(tmp_path):
    to_check = files_to_check(
        tmp_path, a="# A\n\nWe bake. We mix.\n", b="# B\n\nWe ate. We left.\n"
    )
    checked_documents = []

    def swap_first_passage(documents, constraints, contexts):
        for units in documents:
            checked_documents.append(units)
            is_first = len(checked_documents) == 1
            moves = [Move(1, 0, 0.9, units[1], units[0])] if is_first else []
            yield Checked(0.1, moves, [])

    results = to_check.check(swap_first_passage)
    assert isinstance(next(results), CheckedPassage)
    assert next(results).fixed_text() == "# A\n\nWe mix. We bake.\n"
    assert checked_documents == [["We bake.", "We mix."]]
    assert [type(result) for result in results] == [CheckedPassage, CheckedFile]
    assert to_check.flagged == 1


def test_the_checking_function_is_not_called_if_there_are_no_passages(tmp_path):
    def fail(documents, constraints, contexts):
        raise AssertionError("no model should be loaded")

    results = files_to_check(tmp_path, a="# Only a title\n").check(fail)
    assert not any(isinstance(result, CheckedPassage) for result in results)
