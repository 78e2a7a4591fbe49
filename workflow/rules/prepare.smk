# Download and split the corpora. These rules have the highest priority, so that a training job
# never waits for its data while other jobs decode.
#
# {corpus} is the dataset's `corpus` in params.yaml, such as sind_small for sind in `bert`.
# {uncapped} is uncapped/DATASET, or mixed/DATASET for a dataset that is a mix of others.
# The mix `_judge` is the judge's training data, drawn as the experiment's `judge` section says.


rule download:
    """Download a corpus's files, from the mirror if it has them, and verify their hashes."""
    input:
        # For a corpus of many files, the list of them in workflow/sentorder/corpora/manifests/.
        local=plan.manifest_files,
    output:
        # The corpus's files are written beside the record, with the names in its settings.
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
    """Split a corpus into train, dev and test, without unusable or leaked documents."""
    input:
        downloaded=paths(
            "data/{experiment}/corpora/downloads/{corpus}/record.json",
            corpus=plan.corpus_to_download,
        ),
        # The corpus's files in corpora/, if it is your own.
        local=plan.local_files,
        # Other test sets of this dataset's model, which are removed from its training data.
        other_tests=paths(
            "data/{experiment}/corpora/{uncapped}/test.parquet", uncapped=plan.other_test_sets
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
        reading=plan.reader_settings,
        sampling=plan.split_settings,
        test_only=plan.is_test_only,
        trained=plan.needs_training_data,
        data=plan.corpus_files,
        code=code_of("split", plan.reader_code),
    script:
        "../scripts/split.py"


rule mix:
    """Draw one training set from several datasets, without near-duplicates of dev or test."""
    input:
        # Each dataset in `mix.documents`. The job also reads their dev and test splits.
        sources=paths(
            "data/{experiment}/corpora/uncapped/{source}/train.parquet", source=plan.mix_sources
        ),
        # The dev and test splits of the experiment's other datasets, `held_out` included.
        # {other} is uncapped/DATASET, or splits/DATASET for titles and summaries.
        held_out=paths(
            "data/{experiment}/corpora/{other}/test.parquet", other=plan.splits_excluded_from_mix
        ),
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
    """Copy the splits, with test limited to its cap. Models train on the uncapped splits."""
    input:
        test=paths(
            "data/{experiment}/corpora/{uncapped}/test.parquet", uncapped=plan.uncapped_folder
        ),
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
        long=plan.long_document_quota,
        code=code_of("cap_test"),
    script:
        "../scripts/cap_test.py"


rule export_prompts:
    """Write the scored split as shuffled prompts for a chat model, and their gold orders."""
    input:
        split=paths("data/{experiment}/corpora/splits/{dataset}/{split}.parquet", split=SPLIT),
    output:
        prompts=update("data/{experiment}/corpora/prompts/{dataset}/prompts.jsonl"),
        gold=update("data/{experiment}/corpora/prompts/{dataset}/gold.jsonl"),
        record=update("data/{experiment}/corpora/prompts/{dataset}/record.json"),
    log:
        "logs/{experiment}/export_prompts/{dataset}.log",
    benchmark:
        "logs/{experiment}/export_prompts/{dataset}.tsv"
    priority: 3
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("export_prompts"),
    script:
        "../scripts/export_prompts.py"
