# These come first, so that no training waits behind other datasets' decoding.


rule download:
    """Fetch a corpus's files from the mirror or upstream, and check their hashes."""
    input:
        after=results.force_if_due,
    output:
        files=directory("data/_store/corpora/downloads/{corpus}/{key}"),
    log:
        "logs/download/{corpus}/{key}.log",
    benchmark:
        "logs/download/{corpus}/{key}.tsv"
    priority: 3
    resources:
        **reserve("prepare"),
    params:
        files=planned(Plan.remote_files),
        mirror=Input(settings.mirror),
    script:
        "../scripts/download.py"


rule split:
    """Read a corpus, drop what is unusable or leaked, and write train, dev and test."""
    input:
        downloads=planned(Plan.downloads),
        other_tests=planned(Plan.other_tests),
        after=results.force_if_due,
    output:
        splits=directory("data/_store/corpora/uncapped/{dataset}/{key}"),
    log:
        "logs/split/{dataset}/{key}.log",
    benchmark:
        "logs/split/{dataset}/{key}.tsv"
    priority: 3
    resources:
        **reserve("prepare"),
    params:
        task=planned(Plan.task),
        reading=planned(Plan.reading),
        sampling=planned(Plan.sampling),
        test_only=planned(Plan.is_only_tested),
        trained=planned(Plan.needs_train),
        reader_code=planned(Plan.reader_code),
    script:
        "../scripts/split.py"


rule mix:
    """Draw one training set from several datasets, less what resembles any dev or test text."""
    input:
        sources=planned(Plan.mixed_splits),
        held_out=planned(Plan.splits_kept_out_of_mix),
    output:
        splits=directory("data/_store/corpora/mixed/{dataset}/{key}"),
    log:
        "logs/mix/{dataset}/{key}.log",
    benchmark:
        "logs/mix/{dataset}/{key}.tsv"
    priority: 3
    resources:
        **reserve("prepare"),
    params:
        mixture=planned(Plan.drawn),
        from_the_end=planned(Plan.is_for_judge),
    script:
        "../scripts/mix.py"


rule cap_test:
    """Cut the test split to its cap. Models train on the uncapped splits, and so ignore it."""
    input:
        splits=planned(Plan.uncapped_splits),
    output:
        splits=directory("data/_store/corpora/splits/{dataset}/{key}"),
    log:
        "logs/cap_test/{dataset}/{key}.log",
    benchmark:
        "logs/cap_test/{dataset}/{key}.tsv"
    priority: 3
    localrule: True
    params:
        cap=planned(Plan.test_cap),
        long=planned(Plan.long_sample),
    script:
        "../scripts/cap_test.py"
