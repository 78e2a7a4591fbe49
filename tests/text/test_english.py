import json
from pathlib import Path

import pytest

from sentorder import Orderer
from sentorder.support.errors import InputError
from sentorder.text.english import other_language

GERMAN = ["Dann wird das Brot gebacken.", "Zuerst knetet man den Teig.", "Er ruht eine Stunde."]
SPANISH = ["Luego se hornea el pan.", "Primero se amasa la harina.", "La masa reposa una hora."]
CHINESE = ["然后把面包烤好。", "首先揉面团。", "面团发酵一个小时。"]


@pytest.mark.parametrize(("units", "code"), [(GERMAN, "de"), (SPANISH, "es"), (CHINESE, "zh")])
def test_other_languages(units, code):
    assert other_language(units) == code


@pytest.mark.parametrize(
    "units",
    [
        ["Go.", "Stop."],
        ["b", "a"],
        ["Boil water", "Add pasta", "Drain", "Serve"],
        ["Jürgen Müller met Günther Schröder.", "Müller visited Köln.", "Schröder left München."],
        ["José García beat Juan Pérez.", "María Fernández won.", "Pedro Sánchez spoke."],
        ["Xi Jinping met Li Qiang in 北京.", "Wang Yi flew home."],
        ["Order tacos al pastor, enchiladas verdes, chiles rellenos, pozole rojo, tres leches."],
        ['She said "Ich habe heute leider keine Zeit für dich, mein lieber Freund".', "He left."],
        ["Escherichia coli inhibits Candida albicans in vitro.", "Data via RNA-seq, ad hoc."],
        ["Saute minced garlic.", "Add penne, pesto, ricotta.", "Simmer until al dente."],
    ],
)
def test_no_english_is_refused(units):
    assert other_language(units) is None


@pytest.mark.parametrize(
    "command", ["order", "check", "insert Gut.", "summarize", "title", "evaluate"]
)
def test_a_command_with_no_model_named_refuses_and_names_the_cure(sentorder, command):
    Path("a.txt").write_text("\n".join(GERMAN), "utf-8")
    message = sentorder(*command.split(), "a.txt", fails=True)
    assert "not English (it reads as 'de')" in message and "`general`" in message


def test_a_model_that_is_named_gets_any_text(sentorder, reverser):
    output = sentorder("order", "-m", "general", "--json", stdin="\n".join(GERMAN).encode())
    assert json.loads(output)["order"] == [2, 1, 0]


def test_a_foreign_paragraph_of_an_english_draft_is_left_alone(sentorder, reverser):
    english, german = "This is the song of the bakers. They sing it at dawn.", " ".join(GERMAN)
    Path("a.md").write_text(f"# Bread\n\n{english}\n\n{german}\n")
    assert sentorder("order", "a.md").endswith(f"of the bakers.\n\n{german}\n")
    assert "a.md, line 5: left as it is" in sentorder.messages


def test_the_library_refuses_too(tiny_model, monkeypatch):
    monkeypatch.setattr("sentorder.reranking.loading.model_folder", lambda _: tiny_model)
    with pytest.raises(InputError, match="document 1: the text is not English"):
        Orderer.load().order(GERMAN)
    assert sorted(Orderer.load("general").order(GERMAN).order) == [0, 1, 2]
