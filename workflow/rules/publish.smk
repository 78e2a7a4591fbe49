# The rules above write under keys. These copy the wanted results to the paths that users know.

take_stock()
for first in (rules.download, rules.split, rules.copy_ready):
    first.rule.set_input(after=now_if_due)


rule publish_stage:
    """Copy one stage's results to data/<experiment>/, and the report to results/<experiment>/."""
    input:
        results=lambda w: results_of(STAGE_OF[w.folder]),
        due=lambda w: unless(is_published(STAGE_OF[w.folder])),
    output:
        listing=settings.data / "{folder,[a-z]+}/published.json",
    log:
        LOGS / "publish_stage/{folder}.log",
    priority: 1
    localrule: True
    params:
        experiment=settings.experiment,
    script:
        "../scripts/publish_stage.py"


rule publish_file:
    """Copy one table, figure or other file that was asked for by its path."""
    input:
        result=source_of,
        due=lambda w: unless(is_file_published(w)),
    output:
        file=Path("{root,data|results}", settings.experiment, "{file}"),
    log:
        LOGS / "publish_file/{root}/{file}.log",
    wildcard_constraints:
        file=publishable(),
    localrule: True
    params:
        experiment=settings.experiment,
    script:
        "../scripts/publish_file.py"


rule ship:
    """Replace the package's ready model with this experiment's model of a mix."""
    input:
        model=lambda w: checking_model(shipped_mix()),
        mix=lambda w: uncapped_split_of(shipped_mix()),
        tables=lambda w: result("write_tables", task="ordering"),
        due=lambda w: unless(False),
    log:
        LOGS / "ship.log",
    localrule: True
    params:
        notes=lambda w: {name: run["note"] for name, run in reported("ordering").items()},
    script:
        "../scripts/ship.py"


rule prune:
    """Delete the results of earlier settings and code."""
    log:
        LOGS / "prune.log",
    localrule: True
    params:
        wanted=Input(list(RULE_OF)),
    script:
        "../scripts/prune.py"


for last_stage in STAGES:

    rule:
        """Make and publish this stage, and those before it."""
        name:
            last_stage
        input:
            lambda w, stage=last_stage: published_up_to(stage),
