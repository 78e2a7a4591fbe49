import sys

import pytest

from sentorder.evaluation.own_decoder import OwnDecoder
from sentorder.support.errors import InputError


@pytest.fixture
def decoder(tmp_path, monkeypatch):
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
        ("def order(): ...", "failed.*it takes one `Problem`"),
        ("def order(problem): return [0, 0, 1]", r"returned \[0, 0, 1\]. Return each index"),
        ("def order(problem): return problem.p[0]", "returned array"),
        ("def order(problem): ...", "returned None"),
    ],
)
def test_a_bad_decoder_is_named_in_one_line(decoder, source, message):
    with pytest.raises(InputError, match=f"mine.py.*{message}") as error:
        decoder(source).try_out()
    assert "\n" not in str(error.value)


def test_a_missing_or_shadowed_module(decoder, tmp_path):
    with pytest.raises(InputError, match=r"absent\.py does not exist"):
        OwnDecoder(tmp_path, "absent:order")
    with pytest.raises(InputError, match="name of an installed module"):
        decoder("def order(problem): ...", "json").try_out()


def test_its_sources_are_the_local_files_that_it_imports(decoder, tmp_path):
    (tmp_path / "tools").mkdir()
    for name, text in {
        "tools/__init__": "from . import b",
        "tools/b": "import deep",
        "tools/deep": "",
        "other": "",
    }.items():
        (tmp_path / f"{name}.py").write_text(text)
    sources = decoder("import numpy\ndef order(problem):\n    import tools").sources()
    assert [file.name for file in sources] == ["mine.py", "__init__.py", "b.py", "deep.py"]
