"""The `paper` experiment, cut to a few steps, on small files in the official formats.

The test prepares the corpora, and only plans the other jobs. With SENTORDER_FULL_TEST set, it runs
them too, which takes minutes.
"""

import hashlib
import os

import pandas as pd
from ruamel.yaml import YAML

import samples
from loopback import serve
from project import Project
from samples import recipes


def nsf_awards(years, seed):
    documents = iter(recipes(12, seed, sizes=(3, 4)))
    abstracts = {}
    for year in years:
        for number in range(9000000, 9000004):
            abstracts[year, number] = f"{samples.prose(next(documents))} ***"
    return samples.nsf_archive(abstracts)


def official_files():
    stories = {name: recipes(4, i, sizes=[5]) for i, name in enumerate(("train", "val", "test"))}
    files = {
        "SIS-with-labels.tar.gz": samples.sind_archive(stories),
        "test_results.tsv": samples.btsort_file(recipes(3, 10)),
        "acl_titles_and_abstracts.txt": samples.aan_file(recipes(14, 11)),
        "Part1.zip": nsf_awards([1990], 12),
        "Part2.zip": nsf_awards([1999], 13),
        "Part3.zip": nsf_awards([2000, 2003], 14),
    }
    for seed, split in enumerate(("train", "val", "test"), 20):
        files[f"{split}.lower"] = samples.eos_lines(recipes(4, seed))
        files[f"{split}.csv"] = samples.reviews_table(1, seed)
    return {name: c.encode() if isinstance(c, str) else c for name, c in files.items()}


def test_paper_prepares_the_official_files_and_reserves_gpus_for_encoders(
    tmp_path, tiny_encoder, monkeypatch
):
    monkeypatch.chdir(tmp_path)
    project = Project.unpack(tmp_path)
    is_full_test = os.environ.get("SENTORDER_FULL_TEST")
    for name, text in samples.cookbook(8, 0).items():
        (tmp_path / "corpora" / name).write_text(text)
    with serve(official_files()) as server:
        with project.params() as params:
            params["experiment"] = "paper"
            params["corpora"] = YAML(typ="safe").load(tmp_path / "config/corpora.yaml")["corpora"]
            params["decode"]["built_in"] = ["ensemble"]
            params["select"] |= {"sweep_lengths": [2], "sweep_graphs": 1}
            paper = params["experiments"]["paper"]
            for training in paper["train"].values():
                training |= {"max_steps": 2, "evaluations": 1}
                if not is_full_test:
                    training["encoder"] = str(tiny_encoder)
            params["corpora"]["cp_algorithms"]["files"] = {"src": {"local": "."}}
            for dataset in paper["datasets"].values():
                params["corpora"][dataset["corpus"]].pop("documents", None)
                for file in params["corpora"][dataset["corpus"]]["files"].values():
                    point_at(server, file)
        if is_full_test:
            del project.environment["HF_HUB_OFFLINE"]
        project.snakemake("all" if is_full_test else "prepare", "--config", "device=cpu")
    assert set(server.requests) == set(server.files)
    for name, size in {"sind": 4, "nips": 4, "nips402": 3, "aan": 3, "nsf": 4}.items():
        assert len(pd.read_parquet(f"data/paper/corpora/splits/{name}/test.parquet")) == size
    rules = project.snakemake("--dry-run", "--forceall").split("\nrule ")
    with_gpu = {rule.partition(":")[0] for rule in rules[1:] if "gpu=1" in rule}
    assert with_gpu == {"train_scorer", "train_summaries", "score_documents", "build_graphs"}


def point_at(server, file):
    """Change a corpus file's URL and hash to those of its stand-in on the local server."""
    if "url" in file:
        name = file["url"].rpartition("/")[2]
        file["url"] = f"{server.url}/{name}"
        file.pop("git_blob", None)
        if "sha256" in file:
            file["sha256"] = hashlib.sha256(server.files[name]).hexdigest()
