rule write_tables:
    """Write the tables and figures of orders, or of titles and summaries."""
    input:
        results=lambda w: results_in(reported(w.task)),
    output:
        section=report(
            directory("data/_store/report/{task,ordering|selection}/{key}"),
            patterns=["tables/{name}.csv", "figures/{name}.png"],
            category="{task}",
        ),
    log:
        LOGS / "write_tables/{task}/{key}.log",
    benchmark:
        LOGS / "write_tables/{task}/{key}.tsv"
    resources:
        **request("report"),
    params:
        datasets=lambda w: list(reported(w.task).values()),
        settings=settings.report,
        code=code(*REPORT),
    script:
        "../scripts/write_tables.py"


rule write_page:
    """Write report.html and metrics.json."""
    input:
        sections=lambda w: [result("write_tables", task=t) for t in REPORT_CONTENTS if reported(t)],
    output:
        page=report(
            directory("data/_store/report/page/{key}"), patterns=["{name}.html"], category="page"
        ),
    log:
        LOGS / "write_page/{key}.log",
    benchmark:
        LOGS / "write_page/{key}.tsv"
    localrule: True
    params:
        heading={"experiment": settings.experiment, "note": experiment.note},
        split=SPLIT,
        code=code("report/page.*"),
    script:
        "../scripts/write_page.py"
