"""The graph of an experiment's jobs."""

from pathlib import Path

from sentorder.errors import InputError
from sentorder.pipeline import selection_jobs
from sentorder.pipeline.job import Job
from sentorder.pipeline.ordering_jobs import OrderingJobs
from sentorder.report.contents import report_files
from sentorder.settings import OrderingDataset, Settings

STAGES = ("prepare", "train", "score", "decode", "report")


class Plan:
    """Planning reads settings, sources and local corpora, and writes nothing in the project."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.experiment = settings.chosen
        self.results = Path("results", settings.experiment)
        self.jobs: dict[str, Job] = {}
        self.add(self.report())

    def of_stage(self, stage: str) -> list[Job]:
        return [job for job in self.jobs.values() if job.stage == stage]

    def add(self, job: Job) -> None:
        if job.name not in self.jobs:
            for needed in job.needs:
                self.add(needed)
        if self.jobs.setdefault(job.name, job).folder != job.folder:
            raise InputError(f"params.yaml: two datasets need a job named {job.name}. Rename one.")

    def report(self) -> Job:
        settings, datasets = self.settings, self.experiment.datasets
        ordering = OrderingJobs(settings)
        arguments = {
            "ordering": [ordering.for_report(name) for name in self.experiment.ordering],
            "selection": [
                selection_jobs.for_report(settings, name, dataset, ordering)
                for name, dataset in datasets.items()
                if not isinstance(dataset, OrderingDataset)
            ],
            "settings": settings.report,
            "experiment": settings.experiment,
            "note": self.experiment.note,
        }
        train, has_orders = self.experiment.train, bool(self.experiment.ordering)
        contents: set[str] = {dataset.task for dataset in datasets.values()}
        contents |= {"confidence"} if has_orders and train.set else set()
        contents |= {"seeds"} if has_orders and train.seeds else set()
        return Job(
            "report",
            "write_report",
            "sentorder.report.stage:write_report",
            arguments,
            self.results,
            report_files(contents),
            # Git may hold the results. It never holds the key, so they cannot pass for fresh.
            key_folder=settings.data / "report",
        )
