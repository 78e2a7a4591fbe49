# Train the models that order sentences.
#
# {model} is DATASET/SCORER, where DATASET is the dataset's `model_of` if it has one, or
# general/ready for the package's ready model. Each `fit_` rule copies a model and adds one part:
#
#   DATASET/SCORER_reranking   the reranker, if the experiment has `rerank` (not for general/ready)
#   DATASET/SCORER_judging     the judge, if the experiment has `judge`
#   DATASET/SCORER_thorough    the weights of thorough mode, if the experiment has `thorough`
#   DATASET/checking           the weights of `check`, if the experiment has `mend`
#
# The input `local` is the folder of an encoder or a language model that does not come from the hub.

SCORER_NAMES = sorted({name for each in settings.experiments.values() for name in each.scorers})


rule train_scorer:
    """Fine-tune one scorer on one dataset, and keep the checkpoint that does best on dev."""
    input:
        train=paths(
            "data/{experiment}/corpora/{uncapped}/train.parquet", uncapped=plan.uncapped_folder
        ),
        dev=paths("data/{experiment}/corpora/{uncapped}/dev.parquet", uncapped=plan.uncapped_folder),
        # The model of the dataset's `start_from`, if it has one.
        start=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.starting_model),
        local=plan.local_encoder,
        # Not read. Waiting for import_own shows an error in a user's file before training starts.
        after=ancient(plan.imported_files),
    output:
        card=update("data/{experiment}/models/{dataset}/{scorer}/sentorder.json"),
        record=update("data/{experiment}/models/{dataset}/{scorer}/record.json"),
    log:
        "logs/{experiment}/train_scorer/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/train_scorer/{dataset}/{scorer}.tsv"
    wildcard_constraints:
        scorer=rf"(?:{'|'.join(SCORER_NAMES)})(?:_seed\d+)?",
    priority: 1  # above decoding, so that a GPU does not idle while decoding holds the cores
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("train_scorer")
    resources:
        **machine.reserve("train", gpu=True),
        checkpoint_steps=plan.checkpoint_steps,  # not a param, so that a change retrains nothing
        encoder=plan.encoder_label,  # so that a dry run shows it
    params:
        kind=plan.scorer_kind,
        settings=plan.training_settings,
        encoder=plan.encoder,
        code=code_of("train_scorer", plan.training_code),
    script:
        "../scripts/train_scorer.py"


rule copy_ready:
    """Copy the package's ready model into the experiment, in place of a trained model."""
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
    """Copy a model, and add a reranker whose weights and shortlist size are fitted on dev."""
    input:
        model="data/{experiment}/models/{dataset}/{scorer}/sentorder.json",
        dev=paths("data/{experiment}/corpora/{uncapped}/dev.parquet", uncapped=plan.uncapped_folder),
        # The ready model, if this one was fine-tuned from it. Its judge is kept.
        ready=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.ready_ancestor),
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
        settings=plan.rerank_settings,
        code=code_of("fit_reranker", plan.loading_code),
    script:
        "../scripts/fit_reranker.py"


rule build_judge_examples:
    """Build the judge's training examples: lists of the gold order and a few wrong ones."""
    input:
        # DATASET/SCORER_reranking, or general/ready.
        model=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.model_before_judge
        ),
        train="data/{experiment}/corpora/mixed/_judge/train.parquet",
        dev="data/{experiment}/corpora/mixed/_judge/dev.parquet",
    output:
        examples=update("data/{experiment}/models/{dataset}/{scorer}_lessons/lessons.parquet"),
        record=update("data/{experiment}/models/{dataset}/{scorer}_lessons/record.json"),
    log:
        "logs/{experiment}/build_judge_examples/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/build_judge_examples/{dataset}/{scorer}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("build_judge_examples")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        precision=plan.rerank_precision,
        code=code_of("build_judge_examples", plan.loading_code),
    script:
        "../scripts/build_judge_examples.py"


rule fit_judge:
    """Copy a model, and fine-tune its language model to pick the gold order from a list."""
    input:
        # DATASET/SCORER_reranking, or general/ready.
        model=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.model_before_judge
        ),
        examples="data/{experiment}/models/{dataset}/{scorer}_lessons/lessons.parquet",
        train="data/{experiment}/corpora/mixed/_judge/train.parquet",
        dev="data/{experiment}/corpora/mixed/_judge/dev.parquet",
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
    threads: machine.share_of_cores("fit_judge")
    resources:
        **machine.reserve("train", gpu=True),
        checkpoint_steps=plan.judge_checkpoint_steps,
    params:
        rerank=plan.rerank_settings,
        settings=plan.judge_settings,
        code=code_of("fit_judge", plan.loading_code),
    script:
        "../scripts/fit_judge.py"


rule fit_thorough:
    """Copy a model, and add the weights of thorough mode, fitted on dev."""
    input:
        # DATASET/SCORER_judging, or else DATASET/SCORER_reranking or general/ready.
        model=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.model_before_thorough
        ),
        # The dev split of each dataset in `thorough.fit_on`, or else of this dataset.
        dev=paths("data/{experiment}/corpora/{uncapped}/dev.parquet", uncapped=plan.thorough_splits),
        local=plan.local_language_models,
    output:
        card=update("data/{experiment}/models/{dataset}/{scorer}_thorough/sentorder.json"),
        record=update("data/{experiment}/models/{dataset}/{scorer}_thorough/record.json"),
    log:
        "logs/{experiment}/fit_thorough/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/fit_thorough/{dataset}/{scorer}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("fit_thorough")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        rerank=plan.rerank_settings,
        settings=plan.thorough_settings,
        code=code_of("fit_thorough", plan.loading_code),
    script:
        "../scripts/fit_thorough.py"


rule fit_checker:
    """Copy a set model, and add the weights and threshold of `check`, fitted on dev."""
    input:
        # The set model, with all that the experiment fits for ordering.
        model=paths(
            "data/{experiment}/models/{model}/sentorder.json", model=plan.model_before_checker
        ),
        # The dev split of each dataset in `mend.fit_on`, or else of this dataset.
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
        settings=plan.checker_settings,
        thorough=plan.is_thorough,
        code=code_of("fit_checker", plan.mending_code),
    script:
        "../scripts/fit_checker.py"
