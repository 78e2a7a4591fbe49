"""The files of a report. The workflow makes the report again if one of them is missing."""

ORDERING_TABLES = (
    *("ordering", "significance", "graphs", "dropped", "training"),
    *("table2_cyclic", "table3_all", "table4_long", "table5_ends", "table6_displacement"),
    *("table7_examples", "table8_datasets"),
)
ORDERING_FIGURES = ("indexing_leak", "accuracy_by_length", "training_convergence")


def report_files(tables: tuple[str, ...], figures: tuple[str, ...]) -> tuple[str, ...]:
    return (
        *(f"tables/{name}.{kind}" for name in tables for kind in ("md", "csv", "tex")),
        *(f"figures/{name}.{kind}" for name in figures for kind in ("png", "pdf")),
    )
