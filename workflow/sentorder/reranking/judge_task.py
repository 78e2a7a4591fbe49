"""The judge's training task: adapt a language model, so that it picks the gold order from a list.

An order's logit has the three terms of `Shortlist.log_odds`. The gradient reaches the adapters
through the fluency and through the hidden states that the judge's head reads.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean
from typing import Any

import numpy as np
import torch
from peft import LoraConfig, inject_adapter_in_model
from peft.tuners.lora import LoraLayer
from torch import nn
from transformers.pytorch_utils import Conv1D

from sentorder.models.weights import Weights
from sentorder.reranking import links
from sentorder.reranking.features import POOLINGS, pooling_weights
from sentorder.reranking.judge_examples import JudgeExample
from sentorder.reranking.language.adapters import LEFT, RIGHT
from sentorder.reranking.language.model import HIDDEN_STATE_DEPTHS, TokenizedDocument
from sentorder.reranking.language.torch_model import TorchLanguageModel
from sentorder.reranking.language.trie import Trie
from sentorder.reranking.settings import JudgeTraining, RerankerConfig
from sentorder.reranking.thorough import differing_excerpts

# Wrong orders are left out of a list until its trie has no more tokens than this.
MAX_LIST_TOKENS = 450
# The weight of the gold text's mean negative log likelihood in the loss. It keeps the adapted model
# a language model, which `insert` needs in order to tell whether a unit belongs.
LANGUAGE_MODELING_WEIGHT = 0.2
UNIT_LOSS_WEIGHT = 0.5  # of `unit_cross_entropy`
# The softmax in training covers this many of the lowest token ids, which byte-pair encoding gives
# to the commonest tokens, and one in `VOCABULARY_STRIDE` of the others.
COMMON_TOKENS = 4096
VOCABULARY_STRIDE = 24
# Relative to the adapters' rate. Each of the head's many weights is small, and the others are not.
LEARNING_RATE_FACTORS = {"head": 0.15, "term_weights": 10.0}


@dataclass(frozen=True)
class TokenizedList:
    """An example as the language model reads it. The gold entry is first."""

    entries: list[tuple[TokenizedDocument, list[int]]]  # each is a document and an order of it
    scores: list[float]  # the scorer's
    is_links: bool
    group: int  # the index of the weight for `scores`

    @property
    def texts(self) -> list[list[int]]:
        """The token ids of each entry."""
        return [document.tokens_in_order(order) for document, order in self.entries]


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
        self.groups = sorted({score_group(example) for example in [*train, *dev]})
        self.train, train_lengths = self.tokenize(train)
        self.dev, _ = self.tokenize(dev)
        self.lengths = np.array(train_lengths)
        model.use_precision(settings.precision)
        torch.manual_seed(settings.seed)
        self.layers = add_adapters(model.model, settings)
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

    def tokenize(self, examples: Sequence[JudgeExample]) -> tuple[list[TokenizedList], list[int]]:
        """Return the examples that are short enough to read, and the size of each one's trie."""
        lists = []
        lengths = []
        max_tokens = min(MAX_LIST_TOKENS, self.model.max_text_tokens)
        for example in examples:
            indices = sorted(range(len(example.orders)), key=lambda i: i != example.gold_index)
            while len(indices) > 1:
                tokenized = self.tokenize_list(example, indices)
                length = len(Trie.from_texts(tokenized.texts).tokens)
                if length <= max_tokens:
                    lists.append(tokenized)
                    lengths.append(length)
                    break
                indices.pop()
        return lists, lengths

    def tokenize_list(self, example: JudgeExample, indices: list[int]) -> TokenizedList:
        """Tokenize the orders of an example that have these indices."""
        orders = [example.orders[i] for i in indices]
        sentences = example.document.sentences
        start = min(orders[0])
        # `check` and `insert` read a passage after the end of the one before.
        context = sentences[start - 1] if example.kind == "moves" and start else ""
        document = self.model.tokenize_document(sentences, context)
        if example.kind == "links":
            entries = [(links.openings_after(first, document), [unit]) for first, unit in orders]
        else:
            entries = [(document, order) for order in differing_excerpts(*orders)]
        scores = [example.scores[i] for i in indices]
        group = self.groups.index(score_group(example))
        return TokenizedList(entries, scores, example.kind == "links", group)

    def loss(self, batch: np.ndarray) -> torch.Tensor:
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
        return torch.stack(cross_entropies).mean()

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
        if example.is_links:  # their scores are added to the scorer's, whose weight is therefore 1
            link_scores = weights["link_fluency"] * fluencies + weights["link_judge"] * judge_scores
            return scores + link_scores.sum(1), auxiliary_loss
        unit_scores = weights["fluency"] * fluencies + judge_scores
        logits = weights["score"][example.group] * scores + unit_scores.sum(1)
        orders = [order for _, order in example.entries]
        unit_loss = unit_cross_entropy(weights["unit"] * unit_scores, orders)
        return logits, auxiliary_loss + UNIT_LOSS_WEIGHT * unit_loss

    def score_units(self, example: TokenizedList) -> tuple[torch.Tensor, ...]:
        """Return each unit's fluency and judge score, and the gold text's language modeling loss.

        Both scores have a row for each entry, and a column for each unit in its order. The last
        column is for the end of the text.
        """
        trie = Trie.from_texts(example.texts)
        with self.model.runtime.autocast():
            final_states, hidden_states = self.model.forward_trie(trie, with_hidden_states=True)
            log_probabilities = self.sampled_log_probabilities(final_states, trie)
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

    def sampled_log_probabilities(self, final_states: torch.Tensor, trie: Trie) -> torch.Tensor:
        """Return the log probability of each prediction, by a softmax over part of the vocabulary.

        That part has the targets, the commonest tokens and an evenly spaced sample of the others,
        each of which stands for its neighbors too. This saves a quarter of the training time.
        """
        output_weights = self.model.model.get_output_embeddings().weight
        counts = np.zeros(len(output_weights))
        counts[trie.tokens.sum() % VOCABULARY_STRIDE :: VOCABULARY_STRIDE] = VOCABULARY_STRIDE
        counts[:COMMON_TOKENS] = 1
        counts[trie.prediction_targets] = 1
        vocabulary = np.flatnonzero(counts)
        logits = (final_states @ output_weights[vocabulary].T).float()
        log_probabilities = (logits + self.tensor(np.log(counts[vocabulary]))).log_softmax(1)
        targets = np.searchsorted(vocabulary, trie.prediction_targets)
        return log_probabilities[trie.prediction_nodes, targets]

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

    def trained_adapters(self) -> Weights:
        """Return the new adapters, as adapters.py stores them."""
        adapters = {}
        for name, layer in self.layers.items():
            left = layer.scaling["default"] * layer.lora_B["default"].weight.numpy(force=True)
            right = layer.lora_A["default"].weight.numpy(force=True)
            if layer.fan_in_fan_out:  # as in GPT-2, whose weights are transposed
                left, right = right.T, left.T
            adapters[f"{name}.weight{LEFT}"] = left
            adapters[f"{name}.weight{RIGHT}"] = right
        return adapters


def unit_membership(document: TokenizedDocument, order: list[int]) -> np.ndarray:
    """Return a mask that is true at [u, t] if token t after the prefix is in the order's unit u.

    The suffix counts as a last unit.
    """
    lengths = list(map(len, [*document.units_in_order(order), document.suffix]))
    return np.eye(len(lengths), dtype=bool).repeat(lengths, axis=1)


def unit_cross_entropy(unit_scores: torch.Tensor, orders: list[list[int]]) -> torch.Tensor:
    """Return the summed loss of preferring each unit after its gold predecessor to any other.

    `orders[0]` is the gold order. A list has only one right order, but this gives a label for each
    of its units, from the same forward pass.
    """
    # For each unit, its score after each of its predecessors. None marks either end of the text.
    scores_by_unit: dict[int | None, dict[int | None, torch.Tensor]] = defaultdict(dict)
    for order, scores in zip(orders, unit_scores, strict=True):
        for (predecessor, unit), score in zip(pairwise([None, *order, None]), scores, strict=True):
            scores_by_unit[unit].setdefault(predecessor, score)
    choices = (torch.stack(list(scores.values())) for scores in scores_by_unit.values())
    return -torch.stack([logits.log_softmax(0)[0] for logits in choices]).sum()


def score_group(example: JudgeExample) -> tuple[str, str]:
    """Return an example's dataset and kind. Each pair has its own weight for the scorer's scores.

    The scorer is overconfident on a dataset that it was trained on.
    """
    return example.dataset, example.kind


def add_adapters(network: Any, settings: JudgeTraining) -> dict[str, Any]:
    """Freeze a network, add an adapter to each linear layer of its top blocks, and return those."""
    block_count = network.config.get_text_config().num_hidden_layers
    first_block = int((1 - settings.adapted_share) * block_count)
    linear_layers = [
        name
        for name, module in network.named_modules()
        if isinstance(module, nn.Linear | Conv1D) and block_index(name) >= first_block
    ]
    is_transposed = isinstance(network.get_submodule(linear_layers[0]), Conv1D)
    config = LoraConfig(
        r=settings.rank,
        lora_alpha=2 * settings.rank,
        target_modules=linear_layers,
        fan_in_fan_out=is_transposed,
    )
    inject_adapter_in_model(config, network)
    for parameter in network.parameters():
        if parameter.requires_grad:  # small updates would be rounded away in bf16
            parameter.data = parameter.data.float()
    layers = {name: each for name, each in network.named_modules() if isinstance(each, LoraLayer)}
    for layer in layers.values():
        layer.cast_input_dtype_enabled = False  # autocast would only cast the input back
    return layers


def block_index(module_name: str) -> int:
    """Return the index of the transformer block that holds a module, or -1 if none does."""
    return next((int(part) for part in module_name.split(".") if part.isdigit()), -1)
