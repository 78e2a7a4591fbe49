rule write_tables:
    """Write the tables and figures of orders, or of titles and summaries."""
    input:
        results=planned(Plan.reported_results),
    output:
        section=report(
            directory("data/_store/report/{task,ordering|selection}/{key}"),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            category="{task}",
        ),
    log:
        "logs/write_tables/{task}/{key}.log",
    benchmark:
        "logs/write_tables/{task}/{key}.tsv"
    resources:
        **reserve("report"),
    params:
        datasets=planned(Plan.reported_datasets),
        settings=settings.report,
    script:
        "../scripts/write_tables.py"


rule write_page:
    """Write report.html, metrics.json and provenance.json."""
    input:
        sections=planned(Plan.sections),
        downloads=planned(Plan.source_downloads),
    output:
        page=report(
            directory("data/_store/report/page/{key}"), patterns=["{name}.html"], category="page"
        ),
    log:
        "logs/write_page/{key}.log",
    benchmark:
        "logs/write_page/{key}.tsv"
    localrule: True
    params:
        heading=planned(Plan.heading),
        split=settings.score.split,
        settings=planned(Plan.settings_in_use),
        data=planned(Plan.data_files),
        models=planned(Plan.revisions),
    script:
        "../scripts/write_page.py"
