# Decode scores into orders. Each decoder gets a document's sentences under three numberings: in
# the gold order, shuffled, and reversed.


rule decode_orders:
    """Order the documents in one part of a split with one decoder, under every numbering."""
    input:
        scores="data/{experiment}/scores/{dataset}/{scorer}/scores.parquet",
        # For a user's own decoder, its Python files in corpora/.
        local=plan.own_decoder_files,
    output:
        predictions=update(
            "data/{experiment}/predictions/{dataset}/{scorer}_parts/{decoder}/{part}/predictions.parquet"
        ),
        record=update(
            "data/{experiment}/predictions/{dataset}/{scorer}_parts/{decoder}/{part}/record.json"
        ),
    log:
        "logs/{experiment}/decode_orders/{dataset}/{scorer}/{decoder}/{part}.log",
    benchmark:
        "logs/{experiment}/decode_orders/{dataset}/{scorer}/{decoder}/{part}.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("decode"),
    params:
        settings=plan.decoder_settings,
        own=plan.own_decoder_location,
        code=code_of("decode_orders", plan.decoder_code),
    script:
        "../scripts/decode_orders.py"


rule rerank:
    """Rerank each document's candidate orders with a language model, under every numbering."""
    input:
        scores="data/{experiment}/scores/{dataset}/{scorer}/scores.parquet",
        split=paths("data/{experiment}/corpora/splits/{dataset}/{split}.parquet", split=SPLIT),
        # The model with all that the experiment fits for ordering: see train.smk.
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.reranking_model),
        local=plan.local_language_models,
    output:
        predictions=update(
            "data/{experiment}/predictions/{dataset}/{scorer}_parts/reranked/predictions.parquet"
        ),
        record=update("data/{experiment}/predictions/{dataset}/{scorer}_parts/reranked/record.json"),
    log:
        "logs/{experiment}/rerank/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/rerank/{dataset}/{scorer}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("rerank")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        settings=plan.rerank_settings,
        thorough=plan.thorough_settings,
        decoding=settings.decode.model_dump(include={"shuffles", "time_limit", "seed"}),
        code=code_of("rerank"),
    script:
        "../scripts/rerank.py"


rule join_predictions:
    """Join the predictions of all decoders on one scorer's scores into one file."""
    input:
        # {piece} is DECODER/PART, `reranked`, or `own` for imported predictions.
        parts=paths(
            "data/{experiment}/predictions/{dataset}/{scorer}_parts/{piece}/predictions.parquet",
            piece=plan.prediction_parts,
        ),
    output:
        predictions=update("data/{experiment}/predictions/{dataset}/{scorer}/predictions.parquet"),
        record=update("data/{experiment}/predictions/{dataset}/{scorer}/record.json"),
    log:
        "logs/{experiment}/join_predictions/{dataset}/{scorer}.log",
    benchmark:
        "logs/{experiment}/join_predictions/{dataset}/{scorer}.tsv"
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        code=code_of("join_predictions"),
    script:
        "../scripts/join_predictions.py"


rule measure_mending:
    """Evaluate `insert` and `check` on documents with a unit removed or moved, and clean ones."""
    input:
        # DATASET/checking, or general/ready if `check` is not refitted.
        model=paths("data/{experiment}/models/{model}/sentorder.json", model=plan.checking_model),
        split=paths(
            "data/{experiment}/corpora/{uncapped}/{split}.parquet",
            uncapped=plan.uncapped_folder,
            split=SPLIT,
        ),
    output:
        trials=update("data/{experiment}/predictions/{dataset}/set_parts/mending/mending.json"),
        record=update("data/{experiment}/predictions/{dataset}/set_parts/mending/record.json"),
    log:
        "logs/{experiment}/measure_mending/{dataset}.log",
    benchmark:
        "logs/{experiment}/measure_mending/{dataset}.tsv"
    conda:
        "../envs/sentorder.yaml"
    threads: machine.share_of_cores("measure_mending")
    resources:
        **machine.reserve("score", gpu=True),
    params:
        settings=plan.mending_measurement_settings,
        rerank=plan.is_reranked,
        thorough=plan.is_thorough,
        code=code_of("measure_mending", plan.mending_code),
    script:
        "../scripts/measure_mending.py"
