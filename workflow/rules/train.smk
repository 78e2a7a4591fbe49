# Training the models that order sentences.
#
# {model} is DATASET/SCORER, where DATASET is the dataset's `model_of` if it has one, or
# general/ready for the package's ready model. Each `fit_` rule copies a model and adds to it:
#
#   DATASET/SCORER_reranking   if the experiment has `rerank` (the ready model needs none)
#   DATASET/SCORER_judging     if it has `judge`
#   DATASET/checking           if it has `mend`
#
# `local` is an encoder or a language model that is a folder on this machine.


rule train_scorer:
    """Fine-tune one scorer on one dataset, and keep the weights that do best on dev."""
    input:
        train=paths("data/{experiment}/corpora/{uncapped}/train.parquet", uncapped=plan.uncapped),
        dev=paths("data/{experiment}/corpora/{uncapped}/dev.parquet", uncapped=plan.uncapped),
        # The model of the dataset's `start_from`, if it has one.
        start=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.starting_model),
        local=plan.local_encoder,
        # Not read: the outputs of import_own, so that a fault in your file shows before training.
        after=ancient(plan.imports),
    output:
        card=update("data/{experiment}/models/{dataset}/{scorer}/sentorder.json"),
        record=update("data/{experiment}/models/{dataset}/{scorer}/record.json"),
    log:
        "logs/{experiment}/train_scorer/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/train_scorer/{dataset}/{scorer}.tsv"
    wildcard_constraints:
        scorer=rf"(?:{'|'.join(SCORERS)})(?:_seed\d+)?",
    priority: 1  # a GPU must not wait for the cores that decoding takes
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("train_scorer")
    resources:
        **machine.reserve("train", gpu=True),
        checkpoint_steps=plan.checkpoint_steps,
        encoder=plan.encoder_name,  # so that a dry run shows it
    params:
        kind=plan.scorer_kind,
        settings=plan.training,
        encoder=plan.encoder,
        code=code_of("train_scorer", plan.training_code),
    script:
        "../scripts/train_scorer.py"


rule copy_ready:
    """Put the package's ready model where a trained one would be."""
    input:
        local=["workflow/sentorder/ready"],
    output:
        card=update("data/{experiment}/models/general/ready/sentorder.json"),
        record=update("data/{experiment}/models/general/ready/record.json"),
    log:
        "logs/{experiment}/copy_ready.log",
    benchmark:
        "logs/{experiment}/copy_ready.tsv"
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("copy_ready"),
    script:
        "../scripts/copy_ready.py"


rule fit_reranker:
    """Copy a model, with a reranker's weights and list size as they do best on dev."""
    input:
        model="data/{experiment}/models/{dataset}/{scorer}/sentorder.json",
        dev=paths("data/{experiment}/corpora/{uncapped}/dev.parquet", uncapped=plan.uncapped),
        local=plan.local_language_model,
    output:
        card=update("data/{experiment}/models/{dataset}/{scorer}_reranking/sentorder.json"),
        record=update("data/{experiment}/models/{dataset}/{scorer}_reranking/record.json"),
    log:
        "logs/{experiment}/fit_reranker/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/fit_reranker/{dataset}/{scorer}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("fit_reranker")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        settings=plan.reranking,
        code=code_of("fit_reranker", plan.loading_code),
    script:
        "../scripts/fit_reranker.py"


rule build_judge_examples:
    """Make the judge's training data: a model's best orders, with a language model's features."""
    input:
        # DATASET/SCORER_reranking, or general/ready.
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.unjudged_model),
        train="data/{experiment}/corpora/mixed/_judge/train.parquet",
        dev="data/{experiment}/corpora/mixed/_judge/dev.parquet",
        local=plan.local_language_model,
    output:
        lessons=update("data/{experiment}/models/{dataset}/{scorer}_lessons/lessons.parquet"),
        record=update("data/{experiment}/models/{dataset}/{scorer}_lessons/record.json"),
    log:
        "logs/{experiment}/build_judge_examples/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/build_judge_examples/{dataset}/{scorer}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("build_judge_examples")
    resources:
        **machine.reserve("train", gpu=True),
    params:
        settings=plan.reranking,
        code=code_of("build_judge_examples", plan.loading_code),
    script:
        "../scripts/build_judge_examples.py"


rule fit_judge:
    """Copy a model, with a judge that has learnt to pick the right order from those lists."""
    input:
        # DATASET/SCORER_reranking, or general/ready.
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.unjudged_model),
        lessons="data/{experiment}/models/{dataset}/{scorer}_lessons/lessons.parquet",
        local=plan.local_language_model,
    output:
        card=update("data/{experiment}/models/{dataset}/{scorer}_judging/sentorder.json"),
        record=update("data/{experiment}/models/{dataset}/{scorer}_judging/record.json"),
    log:
        "logs/{experiment}/fit_judge/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/fit_judge/{dataset}/{scorer}.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("train"),
    params:
        settings=plan.reranking,
        code=code_of("fit_judge"),
    script:
        "../scripts/fit_judge.py"


rule fit_checker:
    """Copy a set model, with the weights and threshold of `check` fitted on dev."""
    input:
        # The set model's _judging copy, or else its _reranking copy, or else the model itself.
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.unchecked_model),
        # Of each dataset in `mend.fit_on`, or else of this one.
        dev=paths("data/{experiment}/corpora/{uncapped}/dev.parquet", uncapped=plan.checker_splits),
    output:
        card=update("data/{experiment}/models/{dataset}/checking/sentorder.json"),
        record=update("data/{experiment}/models/{dataset}/checking/record.json"),
    log:
        "logs/{experiment}/fit_checker/{dataset}.log",
    benchmark:
        "logs/{experiment}/fit_checker/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("fit_checker")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        settings=plan.checker_fitting,
        code=code_of("fit_checker", plan.mender_code),
    script:
        "../scripts/fit_checker.py"
