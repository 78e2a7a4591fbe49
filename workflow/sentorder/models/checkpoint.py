"""Save and restore the state of a training run, as one safetensors file."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from sentorder.support.storage import FileFormat, atomic_write

CHECKPOINT = FileFormat("checkpoint", 1)


@dataclass
class TrainingState:
    """Everything that is needed to resume a training run."""

    model: torch.nn.Module
    optimizer: torch.optim.Optimizer
    step: int = 0
    recent_losses: list[float] = field(default_factory=list)  # since the last evaluation
    curve: list[dict[str, float]] = field(default_factory=list)  # one point for each evaluation
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)

    def copy_weights(self) -> dict[str, torch.Tensor]:
        """Return a copy of the model's current weights, on the CPU."""
        weights = self.model.state_dict()
        return {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in weights.items()}

    def save(self, path: Path) -> None:
        """Write the checkpoint atomically.

        A tensor's key is `GROUP/NAME`. The groups are `model`, `best`, and the index of each
        parameter for its optimizer state.
        """
        groups = {"model": self.copy_weights(), "best": self.best_weights}
        for index, parameter_state in self.optimizer.state_dict()["state"].items():
            groups[str(index)] = parameter_state
        tensors = {}
        for group, group_tensors in groups.items():
            for name, tensor in group_tensors.items():
                tensors[f"{group}/{name}"] = tensor
        history = {"step": self.step, "recent_losses": self.recent_losses, "curve": self.curve}
        with atomic_write(path) as partial:
            save_file(tensors, partial, {"history": json.dumps(CHECKPOINT.stamp | history)})

    def restore(self, path: Path) -> None:
        """Load a checkpoint into the model, the optimizer and this object."""
        groups: dict[str, dict[str, torch.Tensor]] = {}
        with safe_open(path, "pt") as file:
            history = json.loads(file.metadata()["history"])
            CHECKPOINT.check(history, path)
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        self.model.load_state_dict(groups.pop("model"))
        self.best_weights = groups.pop("best", {})
        optimizer_state = {int(index): tensors for index, tensors in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": optimizer_state})
        self.step = history["step"]
        self.recent_losses = history["recent_losses"]
        self.curve = history["curve"]
