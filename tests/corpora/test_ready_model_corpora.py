"""The corpora of the ready model, and their mix."""

import io
import random
import tarfile
from collections import Counter, defaultdict

import pytest

from project import ROOT
from sentorder.corpora.documents import COUNTS, Document, read_documents, write_documents
from sentorder.corpora.mixture import again, mix_datasets
from sentorder.corpora.readers import arxiv, fairytales, protocols, recipes, storybooks, wikipedia
from sentorder.corpora.records import Source, write_sources
from sentorder.corpora.settings import Mixture
from sentorder.pipeline.params import load_settings
from sentorder.support.errors import InputError

SAVES = [lambda text: text.encode(), lambda text: text.replace("\n", "\r\n").encode("utf-8-sig")]
SENTENCES = ["Owls hunt at night.", "They fly in silence.", "Mice seldom hear them."]


def read(reader, path, **options):
    return list(reader.read({"all": path}, reader.Options(**options)))


@pytest.mark.parametrize("save", SAVES)
def test_wikipedia_is_split_by_article_and_no_run_crosses_a_heading(save, tmp_path):
    line, other = " ".join(SENTENCES), "Barn owls nest in old barns and in hollow trees as well."
    body = f"Owl\n\n{line}\n{line}\n{other}\nDiet.\n{line}\n"
    articles = (f'<doc id="{n}" url="u" title="Owl">\n{body}</doc>\n' for n in range(40))
    (tmp_path / "wiki_00").write_bytes(save("".join(articles)))
    homes = defaultdict(set)
    for units, expected, count in (
        ("sentences", SENTENCES, 3),
        ("paragraphs", [line, line, other], 1),
    ):
        documents = read(wikipedia, tmp_path, units=units, test_share=0.4)
        assert [d.sentences for d in documents] == [expected] * 40 * count
        for document in documents:
            homes[document.id.partition("-")[0]].add(document.split)
    sections = read(wikipedia, tmp_path, units="section", test_share=0.4)
    assert [d.sentences for d in sections] == [[*SENTENCES * 2, other], SENTENCES] * 40
    for document in sections:
        homes[document.id.partition("-")[0]].add(document.split)
    assert Counter(map(len, homes.values())) == {1: 40} and len(set.union(*homes.values())) == 3


@pytest.mark.parametrize("save", SAVES)
def test_arxiv_reads_a_paper_once_and_keeps_its_maths(save, tmp_path):
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        for name in ("site/_posts/one.md", "site/_posts/two.md", "site/about.md"):
            post = save(
                "---\ntitle: x\n---\n##### Abstract\n"
                "We show <a href='u'>that</a> $a<b$ &amp; $c>d$.\n"
                "It holds.\n\n##### Abstract (translated by Google)\nNo.\n\n##### URL\n"
                f"[https://arxiv.org/abs/1901.{'9' if 'about' in name else '1'}](u)\n"
            )
            member = tarfile.TarInfo(name)
            member.size = len(post)
            archive.addfile(member, io.BytesIO(post))
    (paper,) = read(arxiv, tmp_path / "a.tar.gz")
    assert paper == Document("1901.1", ["We show that $a<b$ & $c>d$.", "It holds."])


@pytest.mark.parametrize("save", SAVES)
def test_tales_and_recipes(save, tmp_path):
    (tmp_path / "val").mkdir()
    section = '1,"{} {}\n\n{}"\n'.format(*SENTENCES)
    (tmp_path / "val/owl.csv").write_bytes(save(f"Section,Text\n\n{section}{section}"))
    assert read(fairytales, tmp_path) == [Document(f"owl-{n}", SENTENCES, "dev") for n in (1, 2)]
    text = "---\ntitle: Tea\n---\n- water\n\n1. **Boil** it\n   well.\n2. Pour.\n   - slowly\n"
    (tmp_path / "tea.md").write_bytes(save(text))
    assert [d.sentences for d in read(recipes, tmp_path)] == [["Boil it well.", "Pour. slowly"]]


@pytest.mark.parametrize(
    ("reader", "name", "cause"),
    [
        (wikipedia, "wiki_00", "has no <doc"),
        (fairytales, "owl.csv", "is in no split"),
        (fairytales, "test/owl.csv", "header section,text"),
        (recipes, "tea.txt", r"holds no \*.md file"),
    ],
)
def test_another_kind_of_file_is_named(reader, name, cause, tmp_path):
    (tmp_path / "test").mkdir()
    (tmp_path / name).write_text("A title\nand some text\n")
    with pytest.raises(InputError, match=cause):
        read(reader, tmp_path)


@pytest.mark.parametrize("save", SAVES)
@pytest.mark.parametrize("reader", [storybooks, protocols])
def test_a_long_text_is_cut_into_runs_of_one_split(reader, save, tmp_path):
    units = [f"Step {number} is done." for number in range(30)]
    pages = "".join(f"##\n{a} {b}\n\n{c}\n\n" for a, b, c in zip(*[iter(units)] * 3, strict=True))
    texts = {
        ".md": f"# A Title\n\n{pages}##\n* License: CC\n",
        ".txt": "\n".join(["A Title", *units]),
    }
    with tarfile.open(path := tmp_path / "a.tar.gz", "w:gz") as archive:
        for name in ["README.md", *(f"en/{n}{suffix}" for n in range(40) for suffix in texts)]:
            member = tarfile.TarInfo(f"top/{name}")
            member.size = len(content := save(texts[name[name.index(".") :]]))
            archive.addfile(member, io.BytesIO(content))
    files = defaultdict(list)
    for document in read(reader, path):
        files[document.id.partition("-")[0], document.split].append(document.sentences)
    assert len(files) == 40 and {split for _, split in files} == {"train", "dev", "test"}
    for runs in files.values():
        joined = [unit for run in runs for unit in run]
        assert {*map(len, runs)} <= {4, 5, 6} and joined == units[: max(len(joined), 27)]


def made_up(seed):
    rng = random.Random(seed)
    return [" ".join(f"W{rng.randrange(999)}" for _ in range(12)) + "." for _ in range(5)]


def test_a_mix_has_its_counts_and_nothing_like_a_held_out_text(tmp_path):
    reworded = [s.lower().replace(".", " .") for s in made_up("dev")[:3]] + made_up("new")[:2]
    trains = {"a": [reworded, made_up("title"), *map(made_up, range(50))], "b": [made_up("b")]}
    for name, train in trains.items():
        (tmp_path / name).mkdir()
        dev = [made_up("dev" if name == "b" else "x"), made_up(name * 2), made_up(name * 3)]
        for split, documents in {"train": train, "dev": dev, "test": []}.items():
            numbered = [Document(str(i), d) for i, d in enumerate(documents)]
            write_documents(tmp_path / name / f"{split}.parquet", numbered)
    (tmp_path / "titles").mkdir()
    article = " ".join(made_up("title") + made_up("more") * 9)
    write_sources(tmp_path / "titles/test.parquet", [Source("t", "t", [article], ["Title"])])
    mixture = Mixture(documents={"a": 40, "b": 9}, dev_documents=2, lower_case_share=0.5)
    mix_datasets(
        tmp_path, {name: tmp_path / name for name in trains}, [tmp_path / "titles"], mixture
    )
    train = {d.id: list(d.sentences) for d in read_documents(tmp_path / "train.parquet")}
    assert Counter(name[0] for name in train) == mixture.documents
    assert not {"a/0", "a/1"} & train.keys()
    assert COUNTS.read_json(tmp_path / "counts.json")["mix"]["a"]["near_duplicates"] == 2
    assert 15 < sum(units[0].islower() for units in train.values()) < 35
    runs = {" ".join(units).upper() for name, units in train.items() if name[0] == "b"}
    assert len(runs) > 2 and all(run in " ".join(made_up("b")) for run in runs)
    assert [d.id[0] for d in read_documents(tmp_path / "dev.parquet")] == list("abab")
    mix_datasets(
        tmp_path, {"a": tmp_path / "a"}, [], Mixture(documents={"a": 9}), from_the_end=True
    )
    assert not {d.id for d in read_documents(tmp_path / "train.parquet")} & train.keys()


@pytest.mark.parametrize(("size", "lengths"), [(2, [2]), (5, [3, 4, 5]), (30, range(3, 11))])
def test_a_document_that_comes_again_gives_short_runs_from_all_over_it(size, lengths):
    document = Document("d", list(range(size)))
    runs = [again(document, repeat).sentences for repeat in range(1, 400)]
    assert again(document, 0) == document and {*map(len, runs)} == {*lengths}
    assert all(run == list(range(run[0], run[-1] + 1)) for run in runs)
    assert {unit for run in runs for unit in run} == {*range(size)}


def test_general_holds_out_what_any_other_experiment_on_the_mirror_tests():
    settings = load_settings(ROOT / "params.yaml")
    general = settings.experiments["general"]
    ours = {d.corpus: d for d in (general.datasets | general.held_out).values()}
    same_texts = {"sind_test": "sind_small", "nsf_tenth_marked": "nsf_tenth"}
    for name in settings.experiments.keys() - {"paper"}:
        for dataset in settings.experiments[name].datasets.values():
            if dataset.corpus in (None, "invented_abstracts"):  # a mix, and text of no other source
                continue
            held = ours[same_texts.get(dataset.corpus, dataset.corpus)]
            for key in {"seed", "dev_share", "test_share", "max_test"} & dict(dataset).keys():
                assert getattr(held, key) == getattr(dataset, key), (name, dataset.corpus)
