"""The cores, memory, time and GPUs that a job requests, on one machine or on a cluster."""

from typing import Any

from sentorder.pipeline.experiment_settings import Experiment
from sentorder.pipeline.gpus import visible_gpus
from sentorder.pipeline.plan import Lookup
from sentorder.pipeline.settings import Settings


class Machine:
    """The machine or cluster that runs the jobs. It supplies the rules' threads and resources."""

    def __init__(self, settings: Settings, workflow: Any) -> None:
        self.settings = settings
        self.workflow = workflow

    @property
    def is_on_cluster(self) -> bool:
        """Whether the jobs are submitted to a cluster, or would be without `--dry-run`."""
        if self.workflow.dryrun:  # a dry run hides the executor, but only a cluster needs --jobs
            return self.workflow.resource_settings.nodes is not None
        return self.workflow.non_local_exec or self.workflow.remote_exec

    def experiment_of(self, wildcards: Any) -> Experiment:
        return self.settings.experiments[wildcards.experiment]

    def reserve(self, stage: str, gpu: bool | Lookup = False) -> dict[str, Lookup]:
        """Return the `resources` of a rule in this stage, each as a function of the wildcards.

        `gpu` says whether the rule can use a GPU. It may be a function, to decide for each job.
        """

        def request(wildcards: Any) -> Any:
            return getattr(self.experiment_of(wildcards).resources, stage)

        def gpus(wildcards: Any) -> int:
            can_use_gpu = gpu(wildcards) if callable(gpu) else gpu
            return self.gpus_per_job(wildcards) if can_use_gpu else 0

        def device(wildcards: Any) -> str:
            # Unlike "auto", "gpu" makes a job fail instead of falling back to the CPU.
            requires_gpu = self.settings.device == "auto" and self.experiment_of(wildcards).gpus
            return "gpu" if requires_gpu else self.settings.device

        return {
            "mem_mb": lambda wildcards: request(wildcards).mem_mb,
            "runtime": lambda wildcards: request(wildcards).minutes,
            "gpu": gpus,
            "device": device,
        }

    def gpus_per_job(self, wildcards: Any) -> int:
        """Return how many GPUs a job reserves if it can use one.

        On one machine, also tell Snakemake how many GPUs there are, unless --resources has.
        """
        experiment = self.experiment_of(wildcards)
        if not self.is_on_cluster and "gpu" not in self.workflow.global_resources:
            self.workflow.register_resource("gpu", max(len(visible_gpus()), 1))
        if self.settings.device != "auto":
            return max(1, experiment.gpus) if self.settings.device == "cuda" else 0
        if "gpus" in experiment.model_fields_set or self.is_on_cluster:
            return experiment.gpus
        return 1 if visible_gpus() else 0

    def all_cores(self, wildcards: Any) -> int:
        """Return all of this run's cores or, on a cluster, the experiment's `resources.threads`."""
        cluster_threads = self.experiment_of(wildcards).resources.threads
        return cluster_threads if self.is_on_cluster else self.workflow.cores

    def share_of_cores(self, rule: str) -> Lookup:
        """Return a `threads` function that divides the cores among the rule's jobs in this run.

        Several models train faster side by side than one after another on all the cores. With GPUs,
        the cores are divided among those instead. On a cluster, a job gets `resources.threads`.
        """

        def threads(wildcards: Any) -> int:
            if self.is_on_cluster:
                return self.all_cores(wildcards)
            if self.gpus_per_job(wildcards):
                # Leave cores for the jobs on the other GPUs, and one more share for decoding.
                shares = max(1, len(visible_gpus())) + 1
                max_threads = self.experiment_of(wildcards).resources.threads
                return max(1, min(max_threads, self.workflow.cores // shares))
            jobs = self.workflow.dag.needrun_jobs(exclude_finished=False)
            job_count = sum(job.name == rule for job in jobs)
            return max(1, self.workflow.cores // max(1, job_count))

        return threads
