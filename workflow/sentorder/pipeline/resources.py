"""The cores, memory, time and GPUs that a job asks for, on one machine or on a cluster."""

from typing import Any

from sentorder.pipeline import gpus
from sentorder.pipeline.plan import Lookup
from sentorder.pipeline.settings import Experiment, Settings


class Machine:
    def __init__(self, settings: Settings, workflow: Any) -> None:
        self.settings = settings
        self.workflow = workflow

    @property
    def is_on_cluster(self) -> bool:
        if self.workflow.dryrun:  # it hides the executor, but only a cluster needs --jobs
            return self.workflow.resource_settings.nodes is not None
        return self.workflow.non_local_exec or self.workflow.remote_exec

    def experiment(self, wildcards: Any) -> Experiment:
        return self.settings.experiments[wildcards.experiment]

    def reserve(self, stage: str, gpu: bool | Lookup = False) -> dict[str, Lookup]:
        """Return a rule's resources. `gpu` may be a function, to decide for each job."""

        def cards(wildcards: Any) -> int:
            is_needed = gpu(wildcards) if callable(gpu) else gpu
            return self.gpus(wildcards) if is_needed else 0

        def device(wildcards: Any) -> str:
            is_required = self.settings.device == "auto" and self.experiment(wildcards).gpus
            return "gpu" if is_required else self.settings.device

        return {
            "mem_mb": lambda w: getattr(self.experiment(w).resources, stage).mem_mb,
            "runtime": lambda w: getattr(self.experiment(w).resources, stage).minutes,
            "gpu": cards,
            "device": device,
        }

    def gpus(self, wildcards: Any) -> int:
        experiment = self.experiment(wildcards)
        if not self.is_on_cluster and "gpu" not in self.workflow.global_resources:
            # As many jobs run at once as this machine has cards, unless --resources says how many.
            self.workflow.register_resource("gpu", max(len(gpus.cards()), 1))
        if self.settings.device != "auto":
            return max(1, experiment.gpus) if self.settings.device == "cuda" else 0
        if "gpus" in experiment.model_fields_set or self.is_on_cluster:
            return experiment.gpus
        return int(bool(gpus.cards()))

    def all_cores(self, wildcards: Any) -> int:
        asked = self.experiment(wildcards).resources.threads
        return asked if self.is_on_cluster else self.workflow.cores

    def share_of_cores(self, rule: str) -> Lookup:
        """Share the cores among a rule's due jobs, as models train faster side by side."""

        def threads(wildcards: Any) -> int:
            if self.is_on_cluster:
                return self.all_cores(wildcards)
            if self.gpus(wildcards):  # leave cores for the other cards' jobs, and for decoding
                share = self.workflow.cores // (max(1, len(gpus.cards())) + 1)
                return max(1, min(self.experiment(wildcards).resources.threads, share))
            due = self.workflow.dag.needrun_jobs(exclude_finished=False)
            return max(1, self.workflow.cores // max(1, sum(job.name == rule for job in due)))

        return threads
