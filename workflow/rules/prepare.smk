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
        test_only=lambda w: is_only_tested(w.dataset),
        trained=lambda w: needs_train(w.dataset),
        code=lambda w: reader_code(w.dataset),
    script:
        "../scripts/split.py"


rule mix:
    """Draw one training set from several datasets, less what resembles any dev or test text."""
    input:
        sources=lambda w: [*map(uncapped_split_of, datasets[w.dataset].mix.documents)],
        held_out=lambda w: held_out_of(w.dataset),
    output:
        splits=directory("data/_store/corpora/mixed/{dataset}/{key}"),
    log:
        LOGS / "mix/{dataset}/{key}.log",
    benchmark:
        LOGS / "mix/{dataset}/{key}.tsv"
    resources:
        **request("prepare"),
    params:
        mixture=lambda w: datasets[w.dataset].mix,
        code=code("corpora/mixture.py", "corpora/documents.py"),
    script:
        "../scripts/mix.py"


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
