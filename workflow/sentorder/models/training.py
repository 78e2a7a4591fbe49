"""The fine-tuning loop. A killed run resumes, and ends with the weights of an unbroken one."""

import logging
import math
from collections.abc import Iterator
from pathlib import Path
from statistics import fmean
from typing import Any, Protocol

import numpy as np
import torch
from safetensors import SafetensorError

from sentorder.models.batching import training_batches
from sentorder.models.checkpoint import TrainingState
from sentorder.models.settings import FineTuning
from sentorder.support.errors import InputError, explaining_memory
from sentorder.support.progress import progress

log = logging.getLogger(__name__)


class Task(Protocol):
    lengths: np.ndarray  # of each training example, in tokens

    def loss(self, batch: np.ndarray) -> torch.Tensor: ...

    def evaluate(self) -> dict[str, float]:
        """Return `dev_loss`, `dev_accuracy` and whatever else belongs in the learning curve."""


def fit(
    model: torch.nn.Module,
    task: Task,
    settings: FineTuning,
    out: Path,
    rate_factors: dict[str, float] | None = None,
) -> dict[str, Any]:
    """Train `model`, leave it with the weights that did best on dev, and return a card's facts.

    `rate_factors` multiplies the learning rate of the submodules that it names.
    """
    steps = settings.epochs * math.ceil(len(task.lengths) / settings.batch_size)
    steps = min(steps, settings.max_steps or steps)
    marks = range(1, settings.evaluations + 1)
    evaluated = {math.ceil(steps * mark / settings.evaluations) for mark in marks}
    state = TrainingState(model, make_optimizer(model, settings, rate_factors or {}))
    checkpoint = out / "resume" / "checkpoint.safetensors"
    if checkpoint.exists():
        try:
            with explaining_memory():
                state.restore(checkpoint)
            log.info("Resuming from the checkpoint at step %d of %d", state.step, steps)
        except MemoryError:  # the checkpoint is sound, and must not be written over
            raise
        except (SafetensorError, ValueError):
            log.warning("Warning: %s is damaged, so training starts again.", checkpoint)
    with progress("Training", steps, "steps", done=state.step) as bar:
        for step, batch in zip(range(steps), batches(task, settings), strict=False):
            if step < state.step:
                continue
            take_step(state, task, batch, settings, steps)
            bar.update()
            if state.step in evaluated:
                record_evaluation(state, task, settings)
            if state.step % settings.checkpoint_steps == 0:
                state.save(checkpoint)
    model.load_state_dict(state.best_weights)
    model.eval()
    return {"metrics": best_point(state.curve, settings), "curve": state.curve}


def best_point(curve: list[dict[str, float]], settings: FineTuning) -> dict[str, float]:
    if settings.select_by == "loss":
        return min(curve, key=lambda point: point["dev_loss"])
    return max(curve, key=lambda point: (point["dev_accuracy"], -point["dev_loss"]))


def batches(task: Task, settings: FineTuning) -> Iterator[np.ndarray]:
    for epoch in range(settings.epochs):
        rng = np.random.default_rng([settings.seed, epoch])
        yield from training_batches(task.lengths, settings.batch_size, rng)


def make_optimizer(
    model: torch.nn.Module, settings: FineTuning, rate_factors: dict[str, float]
) -> torch.optim.Optimizer:
    groups: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        factor = rate_factors.get(name.partition(".")[0], 1.0)
        decay = settings.weight_decay if parameter.ndim > 1 else 0.0
        groups.setdefault((factor, decay), []).append(parameter)
    return torch.optim.AdamW(
        [{"params": p, "factor": f, "weight_decay": d} for (f, d), p in groups.items()], fused=True
    )


def take_step(
    state: TrainingState, task: Task, batch: np.ndarray, settings: FineTuning, steps: int
) -> None:
    # Seeding every step leaves no generator state for a checkpoint to carry.
    torch.manual_seed(int(np.random.SeedSequence([settings.seed, state.step]).generate_state(1)[0]))
    warmup = int(settings.warmup_share * steps)
    schedule = min((state.step + 1) / (warmup + 1), (steps - state.step) / (steps - warmup))
    for group in state.optimizer.param_groups:
        group["lr"] = settings.learning_rate * group["factor"] * schedule
    state.model.train()
    loss = task.loss(batch)
    if not math.isfinite(loss.item()):
        raise InputError(f"The loss is {loss.item()} at step {state.step}. Lower `learning_rate`.")
    loss.backward()
    torch.nn.utils.clip_grad_norm_(state.model.parameters(), settings.max_gradient_norm)
    state.optimizer.step()
    state.optimizer.zero_grad()
    state.recent_losses.append(loss.item())
    state.step += 1


def record_evaluation(state: TrainingState, task: Task, settings: FineTuning) -> None:
    state.model.eval()
    point = {"step": state.step, "train_loss": fmean(state.recent_losses), **task.evaluate()}
    log.info(", ".join(f"{name} {round(value, 4)}" for name, value in point.items()))
    state.recent_losses.clear()
    state.curve.append(point)
    if best_point(state.curve, settings) is point:
        state.best_weights = state.copy_weights()
