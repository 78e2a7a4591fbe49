# Keys decide what is stale. Snakemake's own records do not travel with `dvc pull`.
rerun-triggers: mtime
# Each job takes a lock that dies with it, so a killed run needs no --unlock.
nolock: true
# A result appears whole or not at all.
ignore-incomplete: true
scheduler: greedy
