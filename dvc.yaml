# Snakemake holds the job graph and redoes only the jobs that a change affects, so DVC needs one
# stage. Each experiment's data is versioned by data/<experiment>.dvc, and data/dvc.yaml lists its
# metrics, plots and models. The workflow writes both. See docs/workflow.md.
stages:
  reproduce:
    # `sh` makes the command mean the same under every login shell.
    cmd: sh -c 'PATH="$PATH:.venv/bin" snakemake --cores "\${SENTORDER_CORES:-all}"'
    params:
      - params.yaml:
    deps:
      - Snakefile
      - config
      - workflow
      - data/shipped
      - ${local_folder}
    outs:
      # Git holds these. `persist` stops DVC from deleting them before the stage runs.
      - results: {cache: false, persist: true}

artifacts:
  general:
    path: workflow/sentorder/ready
    type: model
    desc: The ready model, which the commands use by default.
