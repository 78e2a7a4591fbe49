"""The fine-tuning loop. An interrupted run resumes, and ends with the same weights as any other."""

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
from sentorder.models.settings import Optimization
from sentorder.support.errors import InputError, explain_out_of_memory
from sentorder.support.progress import progress_bar

log = logging.getLogger(__name__)


class Task(Protocol):
    """The training examples, loss and evaluation that the loop needs."""

    lengths: np.ndarray  # of each training example, in tokens

    def backward(self, batch: np.ndarray) -> float:
        """Set the gradients for the training examples with these indices, and return their loss."""

    def evaluate(self) -> dict[str, float]:
        """Return `dev_loss`, its standard error `dev_loss_se`, and `dev_accuracy`."""


def fit(
    model: torch.nn.Module,
    task: Task,
    settings: Optimization,
    out: Path,
    learning_rate_factors: dict[str, float] | None = None,
) -> dict[str, Any]:
    """Train `model`, and leave it with the weights that did best on dev.

    Return the `metrics` and the learning `curve`, for the model card. Checkpoints go to
    `out/resume/`, and training resumes from one that is already there. `learning_rate_factors`
    scales the learning rate of the top-level submodules that it names.
    """
    total_steps = settings.epochs * math.ceil(len(task.lengths) / settings.batch_size)
    if settings.max_steps:
        total_steps = min(total_steps, settings.max_steps)
    evaluation_steps = {
        math.ceil(total_steps * number / settings.evaluations)
        for number in range(1, settings.evaluations + 1)
    }
    # Three earlier points show how the curve starts. Their weights are never selected.
    first_candidate = min(evaluation_steps)
    evaluation_steps |= {0, first_candidate // 16, first_candidate // 4}
    state = TrainingState(model, make_optimizer(model, settings, learning_rate_factors or {}))
    checkpoint = out / "resume" / "checkpoint.safetensors"
    if checkpoint.exists():
        try:
            with explain_out_of_memory():
                state.restore(checkpoint)
            log.info("Resuming from the checkpoint at step %d of %d", state.step, total_steps)
        except MemoryError:  # the checkpoint is intact, and must not be overwritten
            raise
        except (SafetensorError, ValueError):
            log.warning("Warning: %s is damaged, so training starts again.", checkpoint)
    with progress_bar("Training", total_steps, "steps", done=state.step) as bar:
        if state.step == 0:
            record_evaluation(state, task)
        for step, batch in zip(range(total_steps), all_batches(task, settings), strict=False):
            if step < state.step:
                continue
            take_step(state, task, batch, settings, total_steps)
            bar.update()
            if state.step in evaluation_steps:
                record_evaluation(state, task)
                if best_point(state.curve, settings, first_candidate) is state.curve[-1]:
                    state.best_weights = state.copy_weights()
            if state.step % settings.checkpoint_steps == 0:
                state.save(checkpoint)
    model.load_state_dict(state.best_weights)
    model.eval()
    return {"metrics": best_point(state.curve, settings, first_candidate), "curve": state.curve}


def all_batches(task: Task, settings: Optimization) -> Iterator[np.ndarray]:
    """Yield the batches of every epoch. The same seed always gives the same batches."""
    for epoch in range(settings.epochs):
        rng = np.random.default_rng([settings.seed, epoch])
        yield from training_batches(task.lengths, settings.batch_size, rng)


def make_optimizer(
    model: torch.nn.Module, settings: Optimization, learning_rate_factors: dict[str, float]
) -> torch.optim.Optimizer:
    """Return AdamW, with no weight decay on biases and normalization weights.

    Each parameter group has a `factor`, by which `take_step` multiplies its learning rate.
    """
    grouped: dict[tuple[float, float], list[torch.nn.Parameter]] = {}
    for name, parameter in model.named_parameters():
        submodule = name.partition(".")[0]
        factor = learning_rate_factors.get(submodule, 1.0)
        weight_decay = settings.weight_decay if parameter.ndim > 1 else 0.0
        grouped.setdefault((factor, weight_decay), []).append(parameter)
    parameter_groups = [
        {"params": parameters, "factor": factor, "weight_decay": weight_decay}
        for (factor, weight_decay), parameters in grouped.items()
    ]
    return torch.optim.AdamW(parameter_groups, fused=True)


def take_step(
    state: TrainingState, task: Task, batch: np.ndarray, settings: Optimization, total_steps: int
) -> None:
    """Take one optimizer step on `batch`, record its loss in `state`, and advance `state.step`.

    The learning rate has a linear warmup and then a linear decay. torch's global seed is reset.
    """
    # Every step is seeded, so a checkpoint need not store the state of the random generator.
    step_seed = np.random.SeedSequence([settings.seed, state.step]).generate_state(1)[0]
    torch.manual_seed(int(step_seed))
    warmup_steps = int(settings.warmup_share * total_steps)
    warmup = (state.step + 1) / (warmup_steps + 1)
    decay = (total_steps - state.step) / (total_steps - warmup_steps)
    for group in state.optimizer.param_groups:
        group["lr"] = settings.learning_rate * group["factor"] * min(warmup, decay)
    state.model.train()
    loss = task.backward(batch)
    if not math.isfinite(loss):
        raise InputError(f"The loss is {loss} at step {state.step}. Lower `learning_rate`.")
    torch.nn.utils.clip_grad_norm_(state.model.parameters(), settings.max_gradient_norm)
    state.optimizer.step()
    state.optimizer.zero_grad()
    state.recent_losses.append(loss)
    state.step += 1


def record_evaluation(state: TrainingState, task: Task) -> None:
    """Evaluate on dev, and add a point to the learning curve. Step 0 has no `train_loss`."""
    state.model.eval()
    point: dict[str, float] = {"step": state.step}
    if state.recent_losses:
        point["train_loss"] = fmean(state.recent_losses)
    point |= task.evaluate()
    log.info(", ".join(f"{name} {round(value, 4)}" for name, value in point.items()))
    state.recent_losses.clear()
    state.curve.append(point)


def best_point(
    curve: list[dict[str, float]], settings: Optimization, first_step: int
) -> dict[str, float] | None:
    """Return the best point from `first_step` on, by `select_by`, or None if there is none yet.

    The loss breaks ties in accuracy.
    """
    points = [point for point in curve if point["step"] >= first_step]
    if settings.select_by == "loss":
        return min(points, key=lambda point: point["dev_loss"], default=None)
    return max(points, key=lambda point: (point["dev_accuracy"], -point["dev_loss"]), default=None)
