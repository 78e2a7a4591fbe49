# Tables, figures and summary pages. {system} stands for each DATASET/SCORER of the experiment.
# An experiment may have more tables and figures than these rules name: see further_file.

PAPER_TABLES = [
    "table2_cyclic",
    "table3_all",
    "table4_long",
    "table5_ends",
    "table6_displacement",
    "table7_examples",
    "table8_datasets",
]
SELECTION_TABLES = ["selection", "selection_significance", "convergence", "time_by_k"]
SELECTION_FIGURES = ["color_coding_convergence", "time_by_k", "cost_by_colors"]


rule write_ordering_tables:
    """Write the tables and figures of sentence ordering, and the learning curves."""
    input:
        predictions=paths(
            "data/{experiment}/predictions/{system}/predictions.parquet",
            system=plan.predicted_systems,
        ),
        # The script also reads counts.json and card.json beside each of these.
        scores=paths("data/{experiment}/scores/{system}/scores.parquet", system=plan.scored_systems),
        # The same files of the scorers under `compare_with`, in data/OTHER_EXPERIMENT/.
        others=plan.other_experiments_files,
        # The text of the examples. With shipped scores, only for datasets that are prepared.
        texts=paths(
            "data/{experiment}/corpora/splits/{dataset}/{split}.parquet",
            dataset=shipped.datasets_with_text,
            split=SPLIT,
        ),
        # The script reads reranker.json beside each of these.
        reranked=paths(
            "data/{experiment}/predictions/{system}_parts/reranked/predictions.parquet",
            system=plan.reranked_systems,
        ),
        mending=paths(
            "data/{experiment}/predictions/{dataset}/set_parts/mending/mending.json",
            dataset=plan.mending_datasets,
        ),
    output:
        section=update("data/{experiment}/report/ordering/section.json"),
        tables=report_outputs("results/{experiment}/tables/{name}.csv", PAPER_TABLES, "tables"),
        rendered=update_outputs(
            "results/{experiment}/tables/{name}.{kind}", name=PAPER_TABLES, kind=["md", "tex"]
        ),
        figures=report_outputs("results/{experiment}/figures/{name}.png", ["accuracy_by_length"]),
        record=update("data/{experiment}/report/ordering/record.json"),
    log:
        "logs/{experiment}/write_ordering_tables.log",
    benchmark:
        "logs/{experiment}/write_ordering_tables.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("report"),
    params:
        runs=plan.ordering_runs,
        code=code_of("write_ordering_tables"),
    script:
        "../scripts/write_ordering_tables.py"


rule write_selection_tables:
    """Write the tables and figures of titles and summaries."""
    input:
        outcomes=paths(
            "data/{experiment}/predictions/_measured/{dataset}/outcomes.parquet",
            dataset=plan.selection_datasets,
        ),
    output:
        section=update("data/{experiment}/report/selection/section.json"),
        tables=report_outputs("results/{experiment}/tables/{name}.csv", SELECTION_TABLES, "tables"),
        rendered=update_outputs(
            "results/{experiment}/tables/{name}.{kind}", name=SELECTION_TABLES, kind=["md", "tex"]
        ),
        figures=report_outputs("results/{experiment}/figures/{name}.png", SELECTION_FIGURES),
        record=update("data/{experiment}/report/selection/record.json"),
    log:
        "logs/{experiment}/write_selection_tables.log",
    benchmark:
        "logs/{experiment}/write_selection_tables.tsv"
    conda:
        "../envs/sentorder.yaml"
    resources:
        **machine.reserve("report"),
    params:
        runs=plan.selection_runs,
        code=code_of("write_selection_tables"),
    script:
        "../scripts/write_selection_tables.py"


rule write_page:
    """Write report.html, the metrics for DVC, and the provenance of all earlier jobs."""
    input:
        # {task} is `ordering`, `selection` or both. The script also reads their figures.
        sections=paths("data/{experiment}/report/{task}/section.json", task=plan.sections),
    output:
        page=update("results/{experiment}/report.html"),
        metrics=update("results/{experiment}/metrics.json"),
        provenance=update("results/{experiment}/provenance.json"),
        record=update("data/{experiment}/report/page/record.json"),
    log:
        "logs/{experiment}/write_page.log",
    benchmark:
        "logs/{experiment}/write_page.tsv"
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        heading=plan.heading,
        settings=plan.settings_in_use,
        models=plan.revisions,
        code=code_of("write_page"),
    script:
        "../scripts/write_page.py"


rule further_file:
    """Allow any other table or figure as a target. A write_*_tables rule writes the file."""
    input:
        sections=paths("data/{experiment}/report/{task}/section.json", task=plan.sections),
    output:
        file=report(
            update("results/{experiment}/{folder}/{file}"),
            caption="../report/further_file.rst",
            category="{experiment}",
            subcategory="{folder}",
        ),
    log:
        "logs/{experiment}/further_file/{folder}/{file}.log",
    wildcard_constraints:
        folder="tables|figures|curves|examples",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    shell:
        "test -e {output:q} || (echo This experiment makes no {output:q}. | tee {log:q}; exit 1)"


ruleorder: write_ordering_tables > write_selection_tables > further_file


rule write_overview:
    """Write results/README.md, which summarizes the tables of all experiments."""
    input:
        # The report.html of each experiment in this run. Other results are read as they are.
        reports=targets.reports_in_overview,
    output:
        page=update("results/README.md"),
    log:
        "logs/write_overview.log",
    localrule: True
    conda:
        "../envs/sentorder.yaml"
    params:
        notes=targets.notes,
    script:
        "../scripts/write_overview.py"
