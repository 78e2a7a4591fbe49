# Downloading and splitting. These come first, so that no training waits behind decoding.
#
# {corpus} is the `corpus` that params.yaml gives the dataset: sind_small for sind in `bert`.
# {uncapped} is uncapped/DATASET, or mixed/DATASET for a dataset that is a mix of others.
# The mix `_judge` is drawn as an experiment's `judge` section says, to train the judge on.


rule download:
    """Fetch a corpus's files from the mirror or upstream, and check their hashes."""
    input:
        # For a corpus of many files, their list in workflow/sentorder/corpora/manifests/.
        local=plan.manifests,
    output:
        # The corpus's files lie beside this, under the names that its settings give them.
        record=update("data/{experiment}/corpora/downloads/{corpus}/record.json"),
    log:
        "logs/{experiment}/download/{corpus}.log",
    benchmark:
        "logs/{experiment}/download/{corpus}.tsv"
    priority: 3
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("prepare"),
    params:
        files=plan.remote_files,
        code=code_of("download"),
    script:
        "../scripts/download.py"


rule split:
    """Read a corpus, drop what is unusable or leaked, and write train, dev and test."""
    input:
        downloaded=paths(
            "data/{experiment}/corpora/downloads/{corpus}/record.json",
            corpus=plan.downloaded_corpus,
        ),
        # The corpus's files in corpora/, if it is your own.
        local=plan.local_files,
        # Further test sets of this dataset's model, which must not be in its training data.
        other_tests=paths(
            "data/{experiment}/corpora/{uncapped}/test.parquet", uncapped=plan.other_tests
        ),
    output:
        train=update("data/{experiment}/corpora/uncapped/{dataset}/train.parquet"),
        dev=update("data/{experiment}/corpora/uncapped/{dataset}/dev.parquet"),
        test=update("data/{experiment}/corpora/uncapped/{dataset}/test.parquet"),
        counts=update("data/{experiment}/corpora/uncapped/{dataset}/counts.json"),
        record=update("data/{experiment}/corpora/uncapped/{dataset}/record.json"),
    log:
        "logs/{experiment}/split/{dataset}.log",
    benchmark:
        "logs/{experiment}/split/{dataset}.tsv"
    priority: 3
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("prepare"),
    params:
        task=plan.task,
        reading=plan.reading,
        sampling=plan.sampling,
        test_only=plan.is_only_tested,
        trained=plan.needs_train,
        data=plan.corpus_files,
        code=code_of("split", plan.reader_code),
    script:
        "../scripts/split.py"


rule mix:
    """Draw one training set from several datasets, less what resembles any dev or test text."""
    input:
        # Each dataset in `mix.documents`. It reads their dev and test splits as well.
        sources=paths(
            "data/{experiment}/corpora/uncapped/{source}/train.parquet", source=plan.mix_sources
        ),
        # The dev and test splits of the experiment's other datasets, `held_out` included.
        # {other} is uncapped/DATASET, or splits/DATASET for titles and summaries.
        held_out=paths("data/{experiment}/corpora/{other}/test.parquet", other=plan.kept_out_of_mix),
    output:
        train=update("data/{experiment}/corpora/mixed/{dataset}/train.parquet"),
        dev=update("data/{experiment}/corpora/mixed/{dataset}/dev.parquet"),
        test=update("data/{experiment}/corpora/mixed/{dataset}/test.parquet"),
        counts=update("data/{experiment}/corpora/mixed/{dataset}/counts.json"),
        record=update("data/{experiment}/corpora/mixed/{dataset}/record.json"),
    log:
        "logs/{experiment}/mix/{dataset}.log",
    benchmark:
        "logs/{experiment}/mix/{dataset}.tsv"
    priority: 3
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("prepare"),
    params:
        mixture=plan.mixture,
        code=code_of("mix"),
    script:
        "../scripts/mix.py"


rule cap_test:
    """Copy the splits, with test cut to its cap. Models train on the uncapped ones."""
    input:
        test=paths("data/{experiment}/corpora/{uncapped}/test.parquet", uncapped=plan.uncapped),
    output:
        train=update("data/{experiment}/corpora/splits/{dataset}/train.parquet"),
        dev=update("data/{experiment}/corpora/splits/{dataset}/dev.parquet"),
        test=update("data/{experiment}/corpora/splits/{dataset}/test.parquet"),
        counts=update("data/{experiment}/corpora/splits/{dataset}/counts.json"),
        record=update("data/{experiment}/corpora/splits/{dataset}/record.json"),
    log:
        "logs/{experiment}/cap_test/{dataset}.log",
    benchmark:
        "logs/{experiment}/cap_test/{dataset}.tsv"
    priority: 3
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        cap=plan.test_cap,
        long=plan.long_sample,
        code=code_of("cap_test"),
    script:
        "../scripts/cap_test.py"
