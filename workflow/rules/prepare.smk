rule download:
    """Fetch a corpus's files from the mirror or upstream, and check their hashes."""
    output:
        files=directory("data/_store/corpora/downloads/{corpus}/{key}"),
    log:
        LOGS / "download/{corpus}/{key}.log",
    benchmark:
        LOGS / "download/{corpus}/{key}.tsv"
    resources:
        **request("prepare"),
    params:
        files=lambda w: remote_files(w.corpus),
        mirror=Input(settings.mirror),
    script:
        "../scripts/download.py"


rule split:
    """Read a corpus, drop what is unusable or leaked, and write train, dev and test."""
    input:
        downloads=lambda w: downloads(corpus_of(w.dataset)),
        other_tests=lambda w: other_tests(w.dataset),
    output:
        splits=directory("data/_store/corpora/uncapped/{dataset}/{key}"),
    log:
        LOGS / "split/{dataset}/{key}.log",
    benchmark:
        LOGS / "split/{dataset}/{key}.tsv"
    resources:
        **request("prepare"),
    params:
        task=lambda w: datasets[w.dataset].task,
        reading=lambda w: reading(w.dataset),
        sampling=lambda w: sampling(w.dataset),
        test_only=lambda w: not getattr(datasets[w.dataset], "trains", True),
        trained=lambda w: w.dataset not in experiment.ordering or bool(experiment.scorers),
        code=lambda w: reader_code(w.dataset),
    script:
        "../scripts/split.py"


rule cap_test:
    """Cut the test split to its cap. Models train on the uncapped splits, and so ignore it."""
    input:
        splits=lambda w: uncapped_split_of(w.dataset),
    output:
        splits=directory("data/_store/corpora/splits/{dataset}/{key}"),
    log:
        LOGS / "cap_test/{dataset}/{key}.log",
    benchmark:
        LOGS / "cap_test/{dataset}/{key}.tsv"
    localrule: True
    params:
        cap=lambda w: test_cap(w.dataset),
        code=code("corpora/cap.py", "corpora/documents.py"),
    script:
        "../scripts/cap_test.py"
