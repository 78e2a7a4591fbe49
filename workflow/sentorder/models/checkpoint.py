"""The state of a training run, as one safetensors file that is replaced whole."""

import json
from dataclasses import dataclass, field
from pathlib import Path

import torch
from safetensors import safe_open
from safetensors.torch import save_file

from sentorder.support.storage import FileFormat, atomic

CHECKPOINT = FileFormat("checkpoint", 1)


@dataclass
class TrainingState:
    model: torch.nn.Module
    optimizer: torch.optim.Optimizer
    step: int = 0
    recent_losses: list[float] = field(default_factory=list)
    curve: list[dict[str, float]] = field(default_factory=list)
    best_weights: dict[str, torch.Tensor] = field(default_factory=dict)

    def copy_weights(self) -> dict[str, torch.Tensor]:
        weights = self.model.state_dict()
        return {name: tensor.to("cpu", copy=True).contiguous() for name, tensor in weights.items()}

    def save(self, path: Path) -> None:
        groups = {"model": self.copy_weights(), "best": self.best_weights}
        groups |= {str(i): moments for i, moments in self.optimizer.state_dict()["state"].items()}
        tensors = {f"{group}/{name}": t for group in groups for name, t in groups[group].items()}
        history = {"step": self.step, "recent_losses": self.recent_losses, "curve": self.curve}
        with atomic(path) as partial:
            save_file(tensors, partial, {"history": json.dumps(CHECKPOINT.stamp | history)})

    def restore(self, path: Path) -> None:
        groups: dict[str, dict[str, torch.Tensor]] = {}
        with safe_open(path, "pt") as file:
            history = json.loads(file.metadata()["history"])
            CHECKPOINT.check(history, path)
            for key in file.keys():  # noqa: SIM118 (not a dict)
                group, _, name = key.partition("/")
                groups.setdefault(group, {})[name] = file.get_tensor(key).clone()
        self.model.load_state_dict(groups.pop("model"))
        self.best_weights = groups.pop("best", {})
        moments = {int(index): tensors for index, tensors in groups.items()}
        self.optimizer.load_state_dict(self.optimizer.state_dict() | {"state": moments})
        self.step = history["step"]
        self.recent_losses = history["recent_losses"]
        self.curve = history["curve"]
