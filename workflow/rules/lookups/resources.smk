# What each job reserves.

import shutil

# glibc would hand large buffers back after every training step, which costs a fifth of the time.
# Before 2.35 it ignores an mmap threshold above this one.
os.environ.update(MALLOC_TRIM_THRESHOLD_="1000000000", MALLOC_MMAP_THRESHOLD_="33554432")
if settings.device != "auto" or experiment.gpus:
    os.environ.update(SENTORDER_DEVICE="gpu" if settings.device == "auto" else settings.device)


def request(stage: str) -> dict[str, int]:
    asked = getattr(experiment.resources, stage)
    return {"mem_mb": asked.mem_mb, "runtime": asked.minutes}


def is_on_cluster() -> bool:
    return workflow.resource_settings.cores is None or workflow.remote_exec


def gpus() -> int:
    """Return what a job with an encoder reserves. One that reserves no GPU is shown none."""
    if settings.device != "auto":
        return max(1, experiment.gpus) * (settings.device == "cuda")
    if "gpus" in experiment.model_fields_set or is_on_cluster():
        return experiment.gpus
    return int(bool(shutil.which("nvidia-smi")))


def all_cores() -> int:
    return experiment.resources.threads if is_on_cluster() else workflow.cores


@cache
def share_of_cores(rule: str) -> int:
    """Models train faster side by side than in turn, so the jobs that are due share the cores."""
    due = sum(name == rule and STOCK.is_due(path) for path, name in RULE_OF.items())
    return all_cores() if is_on_cluster() or gpus() else max(1, all_cores() // max(1, due))
