# snakemake --workflow-profile profiles/slurm. See docs/cluster.md.
executor: slurm
jobs: 50
latency-wait: 60
# A job that reaches its time limit goes on from its checkpoint.
retries: 2
slurm-partition-config: profiles/slurm/partitions.yaml
# default-resources:
#   slurm_account: NAME

# As in the default profile, which this one replaces.
nolock: true
keep-incomplete: true
ignore-incomplete: true
scheduler: greedy
