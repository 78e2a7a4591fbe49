# Generate titles and summaries. Both tasks select k units, words or sentences, and order them.
#
# The input `transitions` is the ordering model that scores which sentence follows which in a
# summary. Titles have none. Its {model} is general/ready under `ordering_model: general`, and
# otherwise the dataset's `ordering_model` and `scorer`, such as sind/pair.


rule train_titles:
    """Train the title model of the randomized decoding paper (Deshpande et al., 2007)."""
    input:
        train="data/{experiment}/corpora/uncapped/{dataset}/train.parquet",
        # Not read. Waiting for import_own shows an error in a user's file before training starts.
        after=ancient(plan.imported_files),
    output:
        model=update("data/{experiment}/models/{dataset}/titles.json"),
        record=update("data/{experiment}/models/{dataset}/record.json"),
    log:
        "logs/{experiment}/train_titles/{dataset}.log",
    benchmark:
        "logs/{experiment}/train_titles/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("train"),
    params:
        code=code_of("train_titles"),
    script:
        "../scripts/train_titles.py"


rule train_summaries:
    """Fit the summary model's weights: those of sentences on train, and of transitions on dev."""
    input:
        train="data/{experiment}/corpora/uncapped/{dataset}/train.parquet",
        dev="data/{experiment}/corpora/uncapped/{dataset}/dev.parquet",
        transitions=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.transition_model
        ),
    output:
        model=update("data/{experiment}/models/{dataset}/summaries.json"),
        record=update("data/{experiment}/models/{dataset}/record.json"),
    log:
        "logs/{experiment}/train_summaries/{dataset}.log",
    benchmark:
        "logs/{experiment}/train_summaries/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("train", gpu=True),
    params:
        settings=plan.summary_graph_settings,
        code=code_of("train_summaries", plan.transition_code),
    script:
        "../scripts/train_summaries.py"


rule train_phraser:
    """Train the model that picks a phrase from a text as its title."""
    input:
        train="data/{experiment}/corpora/uncapped/{dataset}/train.parquet",
        local=plan.local_language_model,
    output:
        model=update("data/{experiment}/models/_phrasers/{dataset}/phrases.json"),
        record=update("data/{experiment}/models/_phrasers/{dataset}/record.json"),
    log:
        "logs/{experiment}/train_phraser/{dataset}.log",
    benchmark:
        "logs/{experiment}/train_phraser/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("train_phraser")
    resources:
        **machine.reserve("train", gpu=True),
    params:
        settings=plan.rerank_settings,
        code=code_of("train_phraser"),
    script:
        "../scripts/train_phraser.py"


rule build_graphs:
    """Build a graph of words for each section, or of sentences for each set of reviews."""
    input:
        split=paths("data/{experiment}/corpora/splits/{dataset}/{split}.parquet", split=SPLIT),
        model=paths("data/{experiment}/models/{dataset}/{task}.json", task=plan.task),
        transitions=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.transition_model
        ),
    output:
        # For summaries, the job also writes restored.json.
        graphs=update("data/{experiment}/scores/{dataset}/graphs.parquet"),
        record=update("data/{experiment}/scores/{dataset}/record.json"),
    log:
        "logs/{experiment}/build_graphs/{dataset}.log",
    benchmark:
        "logs/{experiment}/build_graphs/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("score", gpu=plan.transition_model),
    params:
        caps=plan.graph_caps,
        code=code_of("build_graphs", plan.transition_code),
    script:
        "../scripts/build_graphs.py"


rule decode_selections:
    """Run every selection decoder on every graph. It measures time, so it reserves all cores."""
    input:
        graphs="data/{experiment}/scores/{dataset}/graphs.parquet",
    output:
        paths=update("data/{experiment}/predictions/{dataset}/paths.parquet"),
        sweeps=update("data/{experiment}/predictions/{dataset}/sweeps.json"),
        record=update("data/{experiment}/predictions/{dataset}/record.json"),
    log:
        "logs/{experiment}/decode_selections/{dataset}.log",
    benchmark:
        "logs/{experiment}/decode_selections/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.all_cores
    resources:
        **machine.reserve("decode"),
    params:
        settings=settings.select.model_dump(mode="json"),
        code=code_of("decode_selections"),
    script:
        "../scripts/decode_selections.py"


rule write_texts:
    """Generate the output of `sentorder title` or `summarize`, with and without reranking."""
    input:
        split=paths("data/{experiment}/corpora/splits/{dataset}/{split}.parquet", split=SPLIT),
        # {model_file} is _phrasers/DATASET/phrases.json, or DATASET/summaries.json.
        model=paths("data/{experiment}/models/{model_file}", model_file=plan.generation_model_file),
        transitions=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.transition_model
        ),
        local=plan.local_language_model,
    output:
        texts=update("data/{experiment}/predictions/_written/{dataset}/written.json"),
        record=update("data/{experiment}/predictions/_written/{dataset}/record.json"),
    log:
        "logs/{experiment}/write_texts/{dataset}.log",
    benchmark:
        "logs/{experiment}/write_texts/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("write_texts")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        settings=plan.rerank_settings,
        caps=plan.graph_caps,
        code=code_of("write_texts", plan.transition_code),
    script:
        "../scripts/write_texts.py"


rule measure_selections:
    """Compute the ROUGE of each title or summary, in a folder with all that the report needs."""
    input:
        graphs="data/{experiment}/scores/{dataset}/graphs.parquet",
        paths="data/{experiment}/predictions/{dataset}/paths.parquet",
        counts="data/{experiment}/corpora/splits/{dataset}/counts.json",
        # The output of write_texts for this dataset, if the experiment has `rerank`.
        written=paths(
            "data/{experiment}/predictions/_written/{written}/written.json",
            written=plan.dataset_if_reranked,
        ),
    output:
        # The job also writes texts.json, the only file here that quotes the corpus.
        outcomes=update("data/{experiment}/predictions/_measured/{dataset}/outcomes.parquet"),
        sweeps=update("data/{experiment}/predictions/_measured/{dataset}/sweeps.json"),
        counts=update("data/{experiment}/predictions/_measured/{dataset}/counts.json"),
        record=update("data/{experiment}/predictions/_measured/{dataset}/record.json"),
    log:
        "logs/{experiment}/measure_selections/{dataset}.log",
    benchmark:
        "logs/{experiment}/measure_selections/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("decode"),
    params:
        code=code_of("measure_selections"),
    script:
        "../scripts/measure_selections.py"
