"""The judge's training task: adapt a language model, so that it picks the gold order from a list.

An order's logit has the three terms of `Shortlist.log_odds`. The gradient reaches the adapters
through the fluency and through the hidden states that the judge's head reads.
"""

from collections.abc import Sequence
from statistics import fmean
from typing import Any

import numpy as np
import torch
from torch import nn

from sentorder.reranking import links
from sentorder.reranking.features import POOLINGS, pooling_weights
from sentorder.reranking.judge_examples import JudgeExample
from sentorder.reranking.judge_lists import TokenizedList, tokenize_example
from sentorder.reranking.judge_losses import sampled_log_probabilities, unit_cross_entropy
from sentorder.reranking.language.lora import add_adapters
from sentorder.reranking.language.model import HIDDEN_STATE_DEPTHS, TokenizedDocument
from sentorder.reranking.language.torch_model import TorchLanguageModel
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.settings import JudgeTraining, RerankerConfig

# The weight of the gold text's mean negative log likelihood in the loss. It keeps the adapted model
# a language model, which `insert` needs in order to tell whether a unit belongs.
LANGUAGE_MODELING_WEIGHT = 0.2
UNIT_LOSS_WEIGHT = 0.5  # of `unit_cross_entropy`
# Relative to the adapters' rate. Each of the head's many weights is small, and the others are not.
LEARNING_RATE_FACTORS = {"head": 0.15, "term_weights": 10.0}


class JudgeTask:
    """The `Task` for `fit`. Creating it adds new adapters to the language model.

    `trainable` holds all that is trained, so checkpoints do not store the language model.
    """

    def __init__(
        self,
        model: TorchLanguageModel,
        config: RerankerConfig,
        head: np.ndarray | None,
        train: Sequence[JudgeExample],
        dev: Sequence[JudgeExample],
        settings: JudgeTraining,
    ) -> None:
        self.model = model
        self.config = config
        self.train = list(filter(None, (tokenize_example(model, each) for each in train)))
        self.dev = list(filter(None, (tokenize_example(model, each) for each in dev)))
        self.lengths = np.array([example.token_count for example in self.train])
        # Each dataset and kind of list has its own weight for the scorer's scores, because the
        # scorer is overconfident on a dataset that it was trained on.
        self.groups = sorted({(example.dataset, example.kind) for example in [*train, *dev]})
        model.use_precision(settings.precision)
        torch.manual_seed(settings.seed)
        add_adapters(model.model, settings.rank, settings.adapted_share)
        if head is None:
            head = np.zeros(POOLINGS * len(HIDDEN_STATE_DEPTHS) * model.model.config.hidden_size)
        # The head absorbs `judge_weight`, which is then fitted again on dev.
        judge_weight = config.judge_weight or 1.0
        link_weight, link_judge_weight = links.link_weights(config)
        initial_weights = {
            "score": [config.scorer_weight] * len(self.groups),
            "fluency": config.weight,
            "unit": 1.0,
            "link_fluency": link_weight,
            "link_judge": (link_judge_weight or judge_weight) / judge_weight,
        }
        self.head = nn.Parameter(torch.tensor(judge_weight * head).float().view(POOLINGS, -1))
        self.term_weights = nn.ParameterDict(
            {name: nn.Parameter(torch.tensor(value)) for name, value in initial_weights.items()}
        )
        adapters = nn.ParameterList(each for each in model.model.parameters() if each.requires_grad)
        self.trainable = nn.ModuleDict(
            {
                "adapters": adapters,
                "head": nn.ParameterList([self.head]),
                "term_weights": self.term_weights,
            }
        ).to(model.runtime.device)

    def backward(self, batch: np.ndarray) -> float:
        """Set the gradients of a batch's loss, and return the gold entries' mean cross-entropy.

        Each list has a backward pass of its own, which bounds memory and lets it run on one core.
        """
        parameters = list(self.trainable.parameters())

        def differentiate(example: TokenizedList) -> tuple[torch.Tensor, ...]:
            logits, auxiliary_loss = self.forward(example)
            cross_entropy = -logits.log_softmax(0)[0]
            loss = (cross_entropy + auxiliary_loss) / len(batch)
            gradients = torch.autograd.grad(loss, parameters, materialize_grads=True)
            return cross_entropy.detach(), *gradients

        results = self.model.runtime.map(differentiate, [self.train[i] for i in batch])
        cross_entropies, *gradients = zip(*results, strict=True)
        for parameter, gradient_by_list in zip(parameters, gradients, strict=True):
            parameter.grad = torch.stack(gradient_by_list).sum(0)
        return torch.stack(cross_entropies).mean().item()

    def evaluate(self) -> dict[str, float]:
        """Return the gold entry's cross-entropy on dev, and how often it has the highest logit."""
        outputs = self.model.runtime.map(torch.no_grad()(self.forward), self.dev)
        losses = np.array([-logits.log_softmax(0)[0].item() for logits, _ in outputs])
        is_right = [bool(logits[0] > logits[1:].max()) for logits, _ in outputs]
        return {
            "dev_loss": losses.mean().item(),
            "dev_loss_se": (losses.std() / len(losses) ** 0.5).item(),
            "dev_accuracy": 100 * fmean(is_right),
        }

    def forward(self, example: TokenizedList) -> tuple[torch.Tensor, torch.Tensor]:
        """Return the logit of each entry, and the auxiliary loss."""
        fluencies, judge_scores, language_loss = self.score_units(example)
        weights = self.term_weights
        scores = self.tensor(example.scores)
        auxiliary_loss = LANGUAGE_MODELING_WEIGHT * language_loss
        if example.kind == "links":  # their scores are added to the scorer's, unweighted
            link_scores = weights["link_fluency"] * fluencies + weights["link_judge"] * judge_scores
            return scores + link_scores.sum(1), auxiliary_loss
        unit_scores = weights["fluency"] * fluencies + judge_scores
        group = self.groups.index((example.dataset, example.kind))
        logits = weights["score"][group] * scores + unit_scores.sum(1)
        orders = [order for _, order in example.entries]
        unit_loss = unit_cross_entropy(weights["unit"] * unit_scores, orders)
        return logits, auxiliary_loss + UNIT_LOSS_WEIGHT * unit_loss

    def score_units(self, example: TokenizedList) -> tuple[torch.Tensor, ...]:
        """Return each unit's fluency and judge score, and the gold text's language modeling loss.

        Both scores have a row for each entry, and a column for each unit in its order. The last
        column is for the end of the text.
        """
        trie = Trie.from_texts(example.texts)
        output_weights = self.model.model.get_output_embeddings().weight
        with self.model.runtime.autocast():
            final_states, hidden_states = self.model.forward_trie(trie, with_hidden_states=True)
            log_probabilities = sampled_log_probabilities(final_states, output_weights, trie)
        token_fluencies = log_probabilities + self.config.bonus * log_probabilities.exp()
        # The head is linear, so it can be applied to each token before the tokens are pooled.
        token_judgments = hidden_states @ self.head.T
        fluencies = []
        judge_scores = []
        for (document, order), text in zip(example.entries, trie.predictions_by_text, strict=True):
            # Each token after the prefix is a target. All but the last are also inputs.
            positions = document.positions_in_unit(order)
            is_in_unit = self.tensor(unit_membership(document, order))
            discounts = self.tensor(positions**-self.config.decay)
            fluencies.append(is_in_unit @ (token_fluencies[text[-len(positions) :]] * discounts))
            pooling = self.tensor(pooling_weights(document, order).T)
            judgments = (token_judgments[trie.prediction_nodes[text]] * pooling).sum(1)
            judge_scores.append(is_in_unit[:, :-1] @ judgments[len(document.prefix) :])
        language_loss = -log_probabilities[trie.predictions_by_text[0]].mean()
        return torch.stack(fluencies), torch.stack(judge_scores), language_loss

    def tensor(self, values: Any) -> torch.Tensor:
        """Return numbers as a float32 tensor on the model's device."""
        return torch.tensor(values, dtype=torch.float32, device=self.model.runtime.device)

    def trained_config(self) -> RerankerConfig:
        """Return the config with the weights that the judge was trained with."""
        weights = {name: weight.clamp(min=0).tolist() for name, weight in self.term_weights.items()}
        updates = {
            "weight": weights["fluency"],
            "judge_weight": 1.0,
            "link_weight": weights["link_fluency"],
            "link_judge_weight": weights["link_judge"],
        }
        return self.config.model_copy(update=updates)

    def trained_head(self) -> np.ndarray:
        """Return the head's weights, one for each of `OrderFeatures.judge_features`."""
        return self.head.numpy(force=True).ravel()


def unit_membership(document: TokenizedDocument, order: list[int]) -> np.ndarray:
    """Return a mask that is true at [u, t] if token t after the prefix is in the order's unit u.

    The suffix counts as a last unit.
    """
    lengths = list(map(len, [*document.units_in_order(order), document.suffix]))
    return np.eye(len(lengths), dtype=bool).repeat(lengths, axis=1)
