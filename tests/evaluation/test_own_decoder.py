"""Loading and checking a decoder that a user wrote."""

import sys

import pytest

from sentorder.evaluation.own_decoder import OwnDecoder
from sentorder.support.errors import InputError


@pytest.fixture
def make_decoder(tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "path", sys.path[:])
    monkeypatch.setattr(sys, "dont_write_bytecode", True)

    def make(source, module="mine"):
        (tmp_path / f"{module}.py").write_text(source)
        return OwnDecoder(tmp_path, f"{module}:order")

    yield make
    sys.modules.pop("mine", None)


@pytest.mark.parametrize(
    ("source", "message"),
    [
        ("def order(problem) return", "cannot be imported.*SyntaxError.*line 1"),
        ("import no_such_thing", "cannot be imported at mine.py, line 1.*no_such_thing"),
        ("def other(problem): ...", "has no function `order`"),
        ("def order(): ...", "failed.*it must take one `Problem`"),
        ("def order(problem): return [0, 0, 1]", r"returned \[0, 0, 1\]. Return each index"),
        ("def order(problem): return problem.p[0]", "returned array"),
        ("def order(problem): ...", "returned None"),
    ],
)
def test_a_faulty_decoder_gets_a_one_line_error_that_names_its_file(make_decoder, source, message):
    with pytest.raises(InputError, match=f"mine.py.*{message}") as error:
        make_decoder(source).run_trial()
    assert "\n" not in str(error.value)


def test_a_missing_or_shadowed_module_is_an_input_error(make_decoder, tmp_path):
    with pytest.raises(InputError, match=r"absent\.py does not exist"):
        OwnDecoder(tmp_path, "absent:order")
    with pytest.raises(InputError, match="name of an installed module"):
        make_decoder("def order(problem): ...", "json").run_trial()


def test_source_files_include_local_modules_that_are_imported_indirectly(make_decoder, tmp_path):
    (tmp_path / "tools").mkdir()
    modules = {
        "tools/__init__": "from . import b",
        "tools/b": "import deep",
        "tools/deep": "",
        "other": "",
    }
    for name, text in modules.items():
        (tmp_path / f"{name}.py").write_text(text)
    sources = make_decoder("import numpy\ndef order(problem):\n    import tools").source_files()
    assert [file.name for file in sources] == ["mine.py", "__init__.py", "b.py", "deep.py"]
