"""A researcher's own scores, predictions and decoders, from the example in the docs."""

import json
import re

import numpy as np
import pandas as pd
import pytest
from ruamel.yaml import YAML

from project import Project, docs_example, rules_in
from samples import eos_lines, recipes
from sentorder.report.published import published_results

DOCUMENTS = recipes(40, 0, sizes=(3, 4, 5, 6, 12))
PAPER_TABLES = (
    *("table2_cyclic", "table3_all", "table4_long"),
    *("table5_ends", "table6_displacement", "table7_examples"),
)
# A user's decoder that is toposort under another name, so its output depends on the numbering.
LEAKY = "from sentorder.decoding.pairwise.toposort import toposort as tidy\n"


def write_lines(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


def noisy_scores(seed, **terms):
    rng = np.random.default_rng(seed)
    for size in map(len, DOCUMENTS):
        logits = np.sign(np.arange(size) - np.arange(size)[:, None]) + rng.normal(size=(size, size))
        yield {"precedence": logits.tolist()} | {name: [0] * size for name in terms}


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    project = Project.unpack(tmp_path_factory.mktemp("own"))
    corpora = project.folder / "corpora"
    docs_params = YAML(typ="safe").load(docs_example("yaml", "#", "your-method"))
    (corpora / "wins.py").write_text(docs_example("python", "#", "your-method"))
    (corpora / "leaky.py").write_text(LEAKY)
    (corpora / "test.txt").write_text(eos_lines(DOCUMENTS))
    write_lines(corpora / "my_scores.jsonl", noisy_scores(0))
    write_lines(corpora / "second.jsonl", noisy_scores(1))
    write_lines(corpora / "third.jsonl", noisy_scores(2, first=True))
    write_lines(corpora / "their_orders.jsonl", ([d[1], d[0], *d[2:]] for d in DOCUMENTS))
    with project.params() as params:
        params["experiments"] = docs_params["experiments"]
        params |= {"experiment": "mine", "include": []}
        params["experiments"]["mine"]["datasets"]["nips"]["published_as"] = "NIPS"
        params["decode"] |= docs_params["decode"] | {
            "built_in": ["toposort", "joint"],
            "shuffles": 2,
        }
        params["decode"]["own"]["tidy"] = "leaky:tidy"
        params["corpora"] = {"nips": {"format": "eos", "files": {"test": {"local": "test.txt"}}}}
        more_scores = {name: {"local": f"{name}.jsonl"} for name in ("second", "third")}
        more_scores["second"]["label"] = r"Ours, $\nosuch{1}$"
        params["experiments"]["mine"]["datasets"]["nips"]["scores"] |= more_scores
    project.snakemake()
    return project


@pytest.fixture
def copied(project, tmp_path):
    return project.clone(tmp_path / "copy")


def table(project, name):
    return pd.read_csv(project.folder / f"results/mine/tables/{name}.csv")


def test_own_scores_predictions_and_decoders_appear_in_every_table(project):
    systems = {("my_model", "wins"), ("second", "wins"), ("third", "joint"), ("theirs", "given")}
    for name in ["ordering", "significance", *PAPER_TABLES]:
        assert systems <= set(table(project, name)[["scorer", "decoder"]].itertuples(False)), name
    for name in PAPER_TABLES[:-1]:
        printed = project.read(f"results/mine/tables/{name}.tex")
        assert printed.count("\nwins &") == printed.count(r"\textit{nips: ") == 3
        assert printed.count("\nJoint &") == printed.count("\ntheirs &") == 1
    for name in (PAPER_TABLES[-1], "additions"):
        printed = project.read(f"results/mine/tables/{name}.tex")
        for label in ("my\\_model: wins", "third: Joint", "theirs"):
            assert f"\n{label} &" in printed


def test_imported_predictions_get_their_tau_and_an_interval(project):
    theirs = table(project, "ordering").query("scorer == 'theirs' and subset == 'all'").iloc[0]
    expected = np.mean([1 - 4 / (len(d) * (len(d) - 1)) for d in DOCUMENTS])
    assert theirs["tau_low"] < theirs["tau"] == pytest.approx(expected, abs=1e-6)


def test_imported_scores_are_shown_beside_the_published_figures(project):
    rows = table(project, "table3_all").query("scorer == 'my_model' and indexing == 'reverse'")
    published_pmr = published_results()["NIPS", "all", "toposort", "reverse"]["pmr"]
    assert rows.set_index("decoder")["paper_pmr"]["toposort"] == published_pmr


def test_scores_of_pairs_alone_get_no_reliability_rows(project):
    assert set(table(project, "reliability")["scorer"]) == {"third"}


def test_dependence_on_the_numbering_is_detected_in_an_own_decoder(project):
    rows = table(project, "table3_all").query("scorer == 'my_model'")
    tau = rows.set_index(["decoder", "indexing"])["tau"].sort_index()
    assert tau["tidy"].to_dict() == tau["toposort"].to_dict()
    assert tau["tidy", "correct"] > tau["tidy", "shuffled"] > tau["tidy", "reverse"]
    assert tau["wins"].nunique() == 1
    leaks = table(project, "numbering").query("scorer == 'my_model'").set_index("decoder")["leaks"]
    assert leaks["tidy"] > 10
    assert leaks["wins"] == 0


def test_the_evaluate_command_agrees_with_the_workflow(project, sentorder):
    stored = project.folder / "data/mine/scores/nips/my_model/scores.parquet"
    rows = json.loads(sentorder("evaluate", stored, "--decoder", "toposort", "--json"))["results"]
    ours = table(project, "table3_all").query("scorer == 'my_model' and decoder == 'toposort'")
    assert [rows[0]["tau"], rows[2]["tau"]] == pytest.approx(list(ours["tau"])[::2], abs=1e-6)


def test_editing_a_decoder_or_a_file_of_scores_reruns_only_its_jobs(copied):
    copied.append("corpora/wins.py", "import helper\n")
    copied.append("corpora/helper.py", "A = 1\n")
    write_lines(copied.folder / "corpora/second.jsonl", noisy_scores(3))
    jobs = [job.split() for job in copied.jobs_planned() if job.startswith(("decode", "import"))]
    assert {tuple(job[2:4]) for job in jobs if "second" not in job} == {
        ("my_model", "wins"),
        ("third", "wins"),
    }
    assert ["import_own", "scores", "nips", "second"] in jobs


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("second.jsonl", '{"id": "x", "p": [[0, 2], [0, 0]]}', "line 1 (document 'x'): `p[0][1]`"),
        ("wins.py", "def order(problem):\n    return 1 / 0", "wins.py failed at wins.py, line 2"),
    ],
)
def test_a_bad_file_gives_a_one_line_error_before_any_decoding(copied, name, text, message):
    (copied.folder / "corpora" / name).write_text(text)
    output = copied.snakemake(fails=True)
    line = re.search("Error: .*", output)[0]
    assert name in line
    assert message in line
    assert "decode_orders" not in rules_in(output)
    assert "Traceback" not in output


def test_scores_of_other_documents_stop_the_run_before_training(copied, tiny_encoder):
    write_lines(copied.folder / "corpora/second.jsonl", list(noisy_scores(1))[1:])
    (copied.folder / "corpora/train.txt").write_text(eos_lines(recipes(20, 5)))
    with copied.params() as params:
        params["corpora"]["nips"]["files"]["train"] = {"local": "train.txt"}
        params["experiments"]["mine"]["train"] = {"pair": {"encoder": str(tiny_encoder)}}
    output = copied.snakemake("train", "--keep-going", fails=True)
    assert re.search("Error: corpora/second.jsonl has nothing for the test document 'test-", output)
    assert "rule train_scorer" not in output


def test_scores_need_no_corpus(copied):
    with copied.params() as params:
        params["decode"] |= {"own": {}, "built_in": ["toposort"]}
        scores = {"a": {"local": "my_scores.jsonl"}, "b": {"local": "second.jsonl"}}
        params["experiments"]["mine"]["datasets"] = {"alone": {"scores": scores}}
    assert "write_page" in rules_in(copied.snakemake())
    assert set(table(copied, "table3_all")["documents"]) == {len(DOCUMENTS)}
    write_lines(copied.folder / "corpora/my_scores.jsonl", noisy_scores(4))
    assert "cap_test" not in copied.rules_run("score")


def test_splits_can_be_prepared_before_any_scores_exist(copied):
    with copied.params() as params:
        params["experiments"]["mine"]["datasets"] = {"fresh": {"corpus": "nips"}}
    assert "Error: params.yaml: `train` names no scorer" in copied.snakemake(fails=True)
    assert copied.rules_planned("prepare") == {"split", "cap_test"}


def test_snakemakes_report_holds_the_tables_and_figures(project):
    project.snakemake("--report")
    page = project.read("report.html")
    assert "table3_all.csv" in page
    assert "indexing_leak.png" in page
    assert "numbering leaks into its answer" in page
