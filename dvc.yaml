# Snakemake holds the graph. Each stage here runs one phase of it: see docs/workflow.md.
vars:
  - snakemake: env PATH="$PATH:.venv/bin" snakemake --cores all
  - src: workflow/sentorder

stages:
  prepare:
    cmd: ${snakemake} prepare
    params:
      - corpora
      - experiments.${experiment}.datasets
    deps:
      - ${local_folder}
      - ${src}/corpora
      - ${src}/limits.py
      - ${src}/storage.py
    outs:
      - data/${experiment}/corpora

  train:
    cmd: ${snakemake} train
    params:
      - experiments.${experiment}.datasets
      - experiments.${experiment}.train
    deps:
      - ${local_folder}
      - data/${experiment}/corpora
      - ${src}/decoding
      - ${src}/evaluation/rouge.py
      - ${src}/generation
      - ${src}/scoring
    outs:
      - data/${experiment}/models

  score:
    cmd: ${snakemake} score
    params:
      - experiments.${experiment}.datasets
      - score
    deps:
      - data/${experiment}/corpora
      - data/${experiment}/models
      - ${src}/decoding
      - ${src}/generation
      - ${src}/parts.py
      - ${src}/scoring
    outs:
      - data/${experiment}/scores

  decode:
    cmd: ${snakemake} decode
    params:
      - decode
      - select
    deps:
      - data/${experiment}/scores
      - ${src}/decoding
      - ${src}/evaluation
    outs:
      - data/${experiment}/predictions

  report:
    cmd: ${snakemake} report
    params:
      - corpora
      - experiments.${experiment}
      - report
    deps:
      - data/${experiment}/predictions
      - ${src}/decoding
      - ${src}/evaluation
      - ${src}/generation
      - ${src}/report
    outs:
      - data/${experiment}/report
      - results/${experiment}/examples
      - results/${experiment}/report.html
      - results/${experiment}/curves:
          cache: false
      - results/${experiment}/figures:
          cache: false
      - results/${experiment}/tables:
          cache: false
      - results/${experiment}/metrics.json:
          cache: false

metrics:
  - results/${experiment}/metrics.json

plots:
  - results/${experiment}/curves:
      x: step
      y: [train_loss, dev_loss]
  - results/${experiment}/figures
