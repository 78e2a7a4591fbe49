"""The corpora that the ready model is trained on: their readers, and what is held out."""

import io
import tarfile
from collections import Counter, defaultdict

import pytest

from project import ROOT
from sentorder.corpora.documents import Document
from sentorder.corpora.readers import (
    arxiv,
    cookbooks,
    fairytales,
    protocols,
    recipes,
    storybooks,
    wikipedia,
)
from sentorder.pipeline.params import load_settings
from sentorder.support.errors import InputError

WAYS_TO_SAVE = [
    lambda text: text.encode(),
    lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
]
SENTENCES = ["Owls hunt at night.", "They fly in silence.", "Mice seldom hear them."]


def read(reader, path, **options):
    return list(reader.read({"all": path}, reader.Options(**options)))


def write_tar(path, contents_by_name):
    with tarfile.open(path, "w:gz") as archive:
        for name, content in contents_by_name.items():
            member = tarfile.TarInfo(name)
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
def test_wikipedia_is_split_by_article_and_no_document_crosses_a_heading(save, tmp_path):
    paragraph = " ".join(SENTENCES)
    one_sentence = "Barn owls nest in old barns and in hollow trees as well."
    body = f"Owl\n\n{paragraph}\n{paragraph}\n{one_sentence}\nDiet.\n{paragraph}\n"
    articles = (f'<doc id="{n}" url="u" title="Owl">\n{body}</doc>\n' for n in range(40))
    (tmp_path / "wiki_00").write_bytes(save("".join(articles)))
    expected_per_article = {
        "sentences": [SENTENCES] * 3,
        "paragraphs": [[paragraph, paragraph, one_sentence]],
        "section": [[*SENTENCES, *SENTENCES, one_sentence], SENTENCES],
    }
    splits_by_article = defaultdict(set)
    for units, expected in expected_per_article.items():
        documents = read(wikipedia, tmp_path, units=units, test_share=0.4)
        assert [document.sentences for document in documents] == expected * 40
        for document in documents:
            article = document.id.partition("-")[0]
            splits_by_article[article].add(document.split)
    assert Counter(map(len, splits_by_article.values())) == {1: 40}
    assert set.union(*splits_by_article.values()) == {"train", "dev", "test"}


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
def test_arxiv_reads_a_paper_once_and_keeps_its_math(save, tmp_path):
    def post(arxiv_id):
        return save(
            "---\ntitle: x\n---\n##### Abstract\n"
            "We show <a href='u'>that</a> $a<b$ &amp; $c>d$.\n"
            "It holds.\n\n##### Abstract (translated by Google)\nNo.\n\n##### URL\n"
            f"[https://arxiv.org/abs/{arxiv_id}](u)\n"
        )

    posts = {
        "site/_posts/one.md": post("1901.1"),
        "site/_posts/two.md": post("1901.1"),
        "site/about.md": post("1901.9"),
    }
    write_tar(tmp_path / "a.tar.gz", posts)
    (paper,) = read(arxiv, tmp_path / "a.tar.gz")
    assert paper == Document("1901.1", ["We show that $a<b$ & $c>d$.", "It holds."])


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
def test_each_section_of_a_fairy_tale_is_a_document_even_if_its_number_repeats(save, tmp_path):
    (tmp_path / "val").mkdir()
    section = '1,"{} {}\n\n{}"\n'.format(*SENTENCES)
    (tmp_path / "val/owl.csv").write_bytes(save(f"Section,Text\n\n{section}{section}"))
    assert read(fairytales, tmp_path) == [Document(f"owl-{n}", SENTENCES, "dev") for n in (1, 2)]


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
def test_each_numbered_step_of_a_recipe_is_a_unit(save, tmp_path):
    text = "---\ntitle: Tea\n---\n- water\n\n1. **Boil** it\n   well.\n2. Pour.\n   - slowly\n"
    (tmp_path / "tea.md").write_bytes(save(text))
    (recipe,) = read(recipes, tmp_path)
    assert recipe.sentences == ["Boil it well.", "Pour. slowly"]


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
def test_cookbooks_are_split_by_book_and_every_step_has_a_full_stop(save, tmp_path):
    steps = "1. Boil it;\n2. Stir\n3. Serve (hot.)\n"
    contents = {
        f"top/en/{book}-{page}.md": save(f'---\nsource_title: "{book}"\n---\n\n{steps}')
        for book in range(20)
        for page in range(3)
    }
    contents["top/en/index.md"] = save(steps)
    contents["top/fr/0-0.md"] = contents["top/en/0-0.md"]
    write_tar(tmp_path / "a.tar.gz", contents)
    documents = read(cookbooks, tmp_path / "a.tar.gz", folders=["en/"], dev_share=0.3)
    assert [each.sentences for each in documents] == [["Boil it.", "Stir.", "Serve (hot.)"]] * 60
    books_and_splits = {(each.id.partition("-")[0], each.split) for each in documents}
    assert len(books_and_splits) == 20
    assert len({split for _, split in books_and_splits}) > 1


@pytest.mark.parametrize(
    ("reader", "name", "message"),
    [
        (wikipedia, "wiki_00", "has no <doc"),
        (fairytales, "owl.csv", "is not in a split's folder"),
        (fairytales, "test/owl.csv", "header section,text"),
        (recipes, "tea.txt", r"contains no \*.md file"),
    ],
)
def test_a_file_in_the_wrong_format_or_folder_is_rejected(reader, name, message, tmp_path):
    (tmp_path / "test").mkdir()
    (tmp_path / name).write_text("A title\nand some text\n")
    with pytest.raises(InputError, match=message):
        read(reader, tmp_path)


@pytest.mark.parametrize("save", WAYS_TO_SAVE)
@pytest.mark.parametrize("reader", [storybooks, protocols])
def test_a_long_text_is_cut_into_consecutive_excerpts_in_one_split(reader, save, tmp_path):
    units = [f"Step {number} is done." for number in range(30)]
    pages = "".join(
        "##\n{} {}\n\n{}\n\n".format(*units[start : start + 3]) for start in range(0, 30, 3)
    )
    story = save(f"# A Title\n\n{pages}##\n* License: CC\n")
    protocol = save("\n".join(["A Title", *units]))
    members = {"top/README.md": story}
    for number in range(40):
        members[f"top/en/{number}.md"] = story
        members[f"top/en/{number}.txt"] = protocol
    write_tar(tmp_path / "a.tar.gz", members)

    excerpts_by_file_and_split = defaultdict(list)
    for document in read(reader, tmp_path / "a.tar.gz"):
        file = document.id.partition("-")[0]
        excerpts_by_file_and_split[file, document.split].append(document.sentences)
    assert len(excerpts_by_file_and_split) == 40
    assert {split for _, split in excerpts_by_file_and_split} == {"train", "dev", "test"}
    for excerpts in excerpts_by_file_and_split.values():
        assert set(map(len, excerpts)) <= {4, 5, 6}
        joined = [unit for excerpt in excerpts for unit in excerpt]
        assert len(joined) >= 27  # at most three units are left over
        assert joined == units[: len(joined)]


@pytest.mark.parametrize("training", ["general", "judge"])
def test_training_holds_out_the_test_split_of_every_other_experiment_on_the_mirror(training):
    settings = load_settings(ROOT / "params.yaml")
    general = settings.experiments[training]
    general_datasets = (general.datasets | general.held_out).values()
    general_by_corpus = {dataset.corpus: dataset for dataset in general_datasets}
    corpus_with_same_texts = {"sind_test": "sind_small", "nsf_tenth_marked": "nsf_tenth"}
    for name in settings.experiments.keys() - {"paper"}:
        for dataset in settings.experiments[name].datasets.values():
            # A mix has no corpus, and the invented abstracts appear in no other corpus.
            if dataset.corpus in (None, "invented_abstracts"):
                continue
            corpus = corpus_with_same_texts.get(dataset.corpus, dataset.corpus)
            in_general = general_by_corpus[corpus]
            for key in {"seed", "dev_share", "test_share", "max_test"} & dict(dataset).keys():
                assert getattr(in_general, key) == getattr(dataset, key), (name, dataset.corpus)
