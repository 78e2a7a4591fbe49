# Snakemake holds the graph, and decides which jobs a stage needs: see docs/workflow.md.
# `persist` stops DVC from deleting a stage's results before it runs.
vars:
  # Inside the quotes, csh would read the colon as a modifier of the variable.
  - snakemake: env PATH="$PATH":.venv/bin snakemake --cores all

stages:
  prepare:
    cmd: ${snakemake} prepare
    params:
      - corpora
      - experiments.${experiment}
      - report
    deps:
      - workflow
      - ${local_folder}
    outs:
      - data/${experiment}/corpora: {persist: true}

  train:
    cmd: ${snakemake} train
    params:
      - experiments.${experiment}
    deps:
      - workflow
      - ${local_folder}
      - data/${experiment}/corpora
    outs:
      - data/${experiment}/models: {persist: true}

  score:
    cmd: ${snakemake} score
    params:
      - experiments.${experiment}
      - score
    deps:
      - workflow
      - ${local_folder}
      - data/${experiment}/corpora
      - data/${experiment}/models
    outs:
      - data/${experiment}/scores: {persist: true}

  decode:
    cmd: ${snakemake} decode
    params:
      - experiments.${experiment}
      - score
      - decode
      - select
    deps:
      - workflow
      - ${local_folder}
      - data/${experiment}/corpora
      - data/${experiment}/scores
    outs:
      - data/${experiment}/predictions: {persist: true}

  report:
    cmd: ${snakemake} report
    params:
      - corpora
      - experiments.${experiment}
      - score
      - decode
      - select
      - report
    deps:
      - workflow
      - data/${experiment}/predictions
    outs:
      - data/${experiment}/report: {persist: true}
      - results/${experiment}/examples: {persist: true}
      - results/${experiment}/report.html: {persist: true}
      - results/${experiment}/curves: {persist: true, cache: false}
      - results/${experiment}/figures: {persist: true, cache: false}
      - results/${experiment}/tables: {persist: true, cache: false}
      - results/${experiment}/metrics.json: {persist: true, cache: false}
      - results/${experiment}/provenance.json: {persist: true, cache: false}

metrics:
  - results/${experiment}/metrics.json

plots:
  - results/${experiment}/curves:
      x: step
      y: [train_loss, dev_loss]
  - results/${experiment}/figures
