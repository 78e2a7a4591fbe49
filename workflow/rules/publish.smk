# The rules above write under keys. These copy the wanted results to the paths that users know.


rule publish_stage:
    """Copy one stage's results to data/<experiment>/, and the report to results/<experiment>/."""
    input:
        results=lambda w: targets.results_in(w.experiment, w.folder),
        force=targets.force_unless_published,
    output:
        listing="data/{experiment}/{folder,corpora|models|scores|predictions|report}/published.json",
    log:
        "logs/publish_stage/{experiment}/{folder}.log",
    priority: 3
    localrule: True
    script:
        "../scripts/publish_stage.py"


rule publish_file:
    """Copy one table, figure or other file that was asked for by its path."""
    input:
        result=targets.source_of,
        force=targets.force_unless_file_is_published,
    output:
        file="{root,data|results}/{experiment}/{file,.+(?<!/published.json)}",
    log:
        "logs/publish_file/{experiment}/{root}/{file}.log",
    localrule: True
    script:
        "../scripts/publish_file.py"


rule write_overview:
    """Put the published tables of all experiments side by side."""
    input:
        reports=targets.reports_asked_for,
        force=targets.force_unless_overview_is_current,
    output:
        page=OVERVIEW,
    log:
        "logs/write_overview.log",
    localrule: True
    params:
        notes=targets.notes,
    script:
        "../scripts/write_overview.py"


rule everything:
    """Make every experiment that needs no GPU, and then results/README.md."""
    input:
        OVERVIEW,


rule ship:
    """Replace the package's ready model with a mix's, or renew its judge, `check` or figures."""
    input:
        unpack(planned(Plan.shipping)),
        # It edits the source, so a job that came after it would be on record as unclean.
        published=lambda w: targets.listings(settings.experiment, "report"),
        force=lambda w: force_if(True),
    log:
        "logs/ship.log",
    localrule: True
    params:
        notes=planned(Plan.dataset_notes),
    script:
        "../scripts/ship.py"


rule pack:
    """Copy this experiment's dear results to packed/, less any large weights."""
    log:
        "logs/pack.log",
    localrule: True
    params:
        experiment=settings.experiment,
        wanted=lambda w: Input(results.wanted_by(settings.experiment)),
    script:
        "../scripts/pack.py"


rule prune:
    """Delete the results of earlier settings and code."""
    log:
        "logs/prune.log",
    localrule: True
    params:
        wanted=lambda w: Input(results.wanted_by(settings.experiment)),
    script:
        "../scripts/prune.py"


for target, experiment, last_stage in targets.by_name():

    rule:
        """Make and publish this experiment, or the default one up to this stage."""
        name:
            target
        input:
            lambda w, asked=(experiment, last_stage): targets.listings(*asked),
