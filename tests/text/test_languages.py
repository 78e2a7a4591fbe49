"""Language detection, and how the commands treat a language that the model was not trained on."""

import json
from pathlib import Path

import pytest

from samples import as_text
from sentorder import Orderer
from sentorder.commands.main import main
from sentorder.models.card import read_card
from sentorder.support.errors import InputError
from sentorder.text.languages import detect_unknown_language

GERMAN = ["Dann wird das Brot gebacken.", "Zuerst knetet man den Teig.", "Er ruht eine Stunde."]
SPANISH = ["Luego se hornea el pan.", "Primero se amasa la harina.", "La masa reposa una hora."]
CHINESE = ["然后把面包烤好。", "首先揉面团。", "面团发酵一个小时。"]


@pytest.mark.parametrize(("units", "code"), [(GERMAN, "de"), (SPANISH, "es"), (CHINESE, "zh")])
def test_other_languages_are_detected(units, code):
    assert detect_unknown_language(units) == code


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
def test_english_with_foreign_names_lists_or_quotations_is_accepted(units):
    assert detect_unknown_language(units) is None


@pytest.mark.parametrize("model_flags", [[], ["--model", "general"]])
@pytest.mark.parametrize("command", ["order", "insert Gut.", "summarize", "title", "evaluate"])
def test_the_ready_model_refuses_german_and_suggests_a_fix(sentorder, command, model_flags):
    Path("a.txt").write_text("\n".join(GERMAN), "utf-8")
    message = sentorder(*command.split(), "a.txt", *model_flags, fails=True)
    assert "not English (detected 'de')" in message
    assert "--any-language" in message


def test_the_any_language_flag_skips_the_language_check(sentorder, reverser):
    output = sentorder("order", "--any-language", "--json", stdin="\n".join(GERMAN).encode())
    assert json.loads(output)["order"] == [2, 1, 0]


def test_check_skips_and_counts_a_file_in_another_language(sentorder):
    Path("de.md").write_text(f"# Brot\n\n{' '.join(GERMAN)}\n", "utf-8")
    Path("es.md").write_text(f"# Pan\n\n{' '.join(SPANISH)}\n", "utf-8")
    for count, path in enumerate(["de.md", "."], 1):
        assert sentorder("check", path) == ""
        assert "de.md: it reads as 'de'" in sentorder.messages
        assert f"Not checked: {count} skipped" in sentorder.messages
    assert main(["check", "de.md", "--strict"]) == 3


def test_a_fine_tuned_model_accepts_its_own_languages_and_those_of_its_base_model(
    sentorder, weak_model
):
    assert read_card(weak_model)["languages"] == ["en"]
    Path("de.txt").write_text(as_text([*GERMAN, f"Es sind {n} Brote."] for n in range(20)), "utf-8")
    sentorder("train", "de.txt", "--out", "model", "--start-from", weak_model, "--max-steps", 1)
    assert read_card(Path("model"))["languages"] == ["de", "en"]
    assert "not English" in sentorder("order", "de.txt", "-m", weak_model, fails=True)
    sentorder("order", "de.txt", "-m", "model")
    refusal = sentorder("order", "-m", "model", stdin="\n".join(CHINESE).encode(), fails=True)
    assert "detected 'zh'" in refusal


def test_order_leaves_a_foreign_paragraph_in_an_english_file_unchanged(sentorder, reverser):
    english = "This is the song of the bakers. They sing it at dawn."
    german = " ".join(GERMAN)
    Path("a.md").write_text(f"# Bread\n\n{english}\n\n{german}\n")
    assert sentorder("order", "a.md").endswith(f"of the bakers.\n\n{german}\n")
    assert "a.md, line 5: left as it is" in sentorder.messages


def test_orderer_refuses_an_unknown_language_unless_any_language_is_set(tiny_model):
    with pytest.raises(InputError, match="document 1: the text is not English"):
        Orderer.load(tiny_model).order(GERMAN)
    assert sorted(Orderer.load(tiny_model, any_language=True).order(GERMAN).order) == [0, 1, 2]
