# Which results are wanted, and whether the released paths hold them.

import atexit
from itertools import takewhile

from sentorder.pipeline import versioning
from sentorder.pipeline.stock import Stock
from sentorder.report.contents import report_files

STAGES = {
    stage: publishing.Publication(settings.experiment, folder)
    for stage, folder in publishing.FOLDERS.items()
}
STAGE_OF = {folder: stage for stage, folder in publishing.FOLDERS.items()}
STOCK = Stock()
SOURCES = [Path("params.yaml"), Path(workflow.basedir, "workflow"), settings.local_folder]
SOURCE_TIMES = versioning.times_of(*SOURCES)


def name_every_result() -> None:
    result("write_page")
    # A run on dev reports on less, and must not drop the rest from the released paths.
    for name, dataset in experiment.datasets.items():
        split_of(name)
        if dataset.task != "ordering":
            result("train_selector", dataset=name)
        for own in own_results(name):
            downloads(f"{name}.{own}")


def results_of(stage: str) -> list[Path]:
    return [path for path in RULE_OF if path.is_relative_to(store.STORE / STAGES[stage].folder)]


def take_stock() -> None:
    """Name every result, and let Snakemake see which of them are missing or stale."""
    with one_line_errors():
        name_every_result()
        if workflow.is_main_process:
            STOCK.take(STAGES.values(), RULE_OF)
            check_own_files()


def unless(is_current: bool) -> list[Path]:
    """Return an input that is newer than any output, unless the output is current."""
    if is_current:
        return []
    (now := store.STORE / "now").mkdir(parents=True, exist_ok=True)
    now.touch()
    return [now]


def now_if_due(wildcards) -> list[Path]:
    """A time makes a result due only beside an input's, which some rules may lack."""
    kept = (path for path in RULE_OF if path.name == wildcards.key and path.exists())
    return unless(not any(map(STOCK.is_due, kept)))


def is_published(stage: str) -> bool:
    """Snakemake skips `onsuccess` if it has nothing to do, so what DVC lacks is published again."""
    return STAGES[stage].is_current(results_of(stage)) and (
        versioning.obstacle(bool(config)) is not None or stage not in versioning.uncommitted()
    )


def check_scorers() -> None:
    """Splits can be prepared before there is anything to measure on them."""
    for name in experiment.ordering:
        if not (experiment.scorers or trained_scorers(name) or own_results(name)):
            sys.exit(
                f"Error: params.yaml: `train` names no scorer, and '{name}' has no `scores`. "
                "Add `pair`, with its `encoder`."
            )
    if not any(map(reported, REPORT_CONTENTS)):
        sys.exit(f"Error: no dataset of '{settings.experiment}' has a dev split. Use `test`.")


def published_up_to(last: str) -> list[Path]:
    """To force a stage's name is to force its jobs."""
    if last != "prepare":
        check_scorers()
    asked = workflow.dag_settings
    if last in asked.forcerun or (asked.forcetargets and last in asked.targets):
        for path in results_of(last):
            store.set_time(path, is_due=True)
    return [STAGES[stage].listing for stage in list(STAGES)[: list(STAGES).index(last) + 1]]


@cache
def report_sources() -> dict[str, str]:
    """Return the result that each file under results/ comes from."""
    files = dict.fromkeys(report_files(set()), result("write_page"))
    for task, contents in REPORT_CONTENTS.items():
        if reported(task):
            made = set(report_files(contents)) - set(files)
            files |= dict.fromkeys(made, result("write_tables", task=task))
    curves = (f"curves/{d}_{s}.csv" for d in reported("ordering") for s in trained_scorers(d))
    return files | {curve: result("write_tables", task="ordering") for curve in curves}


def publishable() -> str:
    places = (rf"{re.escape(store.place_of(path))}/[\w./-]+\.\w+" for path in RULE_OF)
    return "|".join([*map(re.escape, report_sources()), *places])


def source_of(wildcards) -> Path:
    if wildcards.root == "results":
        return Path(report_sources()[wildcards.file])
    return next(path for path in RULE_OF if wildcards.file.startswith(f"{store.place_of(path)}/"))


def is_file_published(wildcards) -> bool:
    target = Path(wildcards.root, settings.experiment, wildcards.file)
    with one_line_errors():
        return publishing.is_file_current(source_of(wildcards), target)


def shipped_mix() -> str:
    mixes = [name for name, dataset in experiment.ordering.items() if dataset.mix]
    if not (mixes and experiment.rerank and experiment.train.set) or SPLIT != "test":
        sys.exit("Error: `ship` needs a tested set model of a `mix`. Use the experiment `general`.")
    return mixes[0]


def finish() -> None:
    """Tell DVC of the stages that are up to date, and say where the results are."""
    current = list(takewhile(lambda stage: STAGES[stage].is_current(results_of(stage)), STAGES))
    is_edited = versioning.times_of(*SOURCES) != SOURCE_TIMES
    lines = [versioning.obstacle(bool(config), is_edited)]
    lines = [versioning.commit(current)] if lines[0] is None else lines
    if "report" in current:
        page = f"results/{settings.experiment}/report.html"
        lines.append(f"Open {page} for the results. {experiment.note}".strip())
    # At exit, so that these lines follow Snakemake's own.
    atexit.register(print, *lines, sep="\n", file=sys.stderr)
