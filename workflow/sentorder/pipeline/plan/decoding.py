"""The plan of an experiment's scores and predictions, including those that a user supplies."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentorder.decoding.decoders import PAIRWISE, RERANKED
from sentorder.pipeline.code import ALL
from sentorder.pipeline.plan.models import ModelPlan
from sentorder.scoring.scorers import SCORERS

if TYPE_CHECKING:
    from sentorder.evaluation.own_decoder import OwnDecoder


def part_names(count: int) -> list[str]:
    """Return the values of the `part` wildcard, which count from "1"."""
    return [str(part + 1) for part in range(count)]


class DecodingPlan(ModelPlan):
    """The inputs and params of the rules that import, gather and decode scores.

    "Own" scores, predictions and decoders are those that the user supplies in params.yaml.
    """

    def own_result_names(self, dataset: str, kind: str) -> list[str]:
        """Return the names of the user's "scores" or "predictions" that cover the scored split.

        Replies count as predictions.
        """
        config = self.datasets[dataset]
        results_by_name = config.scores if kind == "scores" else config.predictions | config.replies
        return [
            name for name, results in results_by_name.items() if results.file_for_split(self.split)
        ]

    def own_file(self, dataset: str, scorer: str) -> dict[str, str]:
        """Return the file of the user's results `scorer`, as {name in the provenance: path}."""
        file = self.own_results(dataset)[scorer].file_for_split(self.split)
        return {file.local or file.stored_name: self.file_path(f"{dataset}.{scorer}", file)}

    def own_local_file(self, dataset: str, scorer: str) -> list[str]:
        """Return the path of the user's results, or nothing if they must be downloaded."""
        file = self.own_results(dataset)[scorer].file_for_split(self.split)
        return list(self.own_file(dataset, scorer).values()) if file.local else []

    def own_download(self, dataset: str, scorer: str) -> list[str]:
        """Return the corpus name that the user's results are downloaded as, or nothing if local."""
        return [] if self.own_local_file(dataset, scorer) else [f"{dataset}.{scorer}"]

    def dataset_if_replies(self, dataset: str, scorer: str) -> list[str]:
        """Return the dataset if the user's results `scorer` are replies, or else nothing."""
        return [dataset] if scorer in self.datasets[dataset].replies else []

    def imported_files(self) -> list[str]:
        """Return the outputs of all the experiment's `import_own` jobs."""
        return [
            f"{self.data}/{kind}/{dataset}/{name}_parts/own/{kind}.parquet"
            for dataset in self.experiment.ordering
            for kind in ("scores", "predictions")
            for name in self.own_result_names(dataset, kind)
        ]

    def score_parts(self, dataset: str, scorer: str) -> list[str]:
        """Return the folders that `gather_scores` joins: numbered parts, or "own" if imported."""
        return part_names(self.settings.score.parts) if self.scorer_kind(scorer) else ["own"]

    def decoders(self, scorer: str) -> list[str]:
        """Return the decoders to run on a scorer's scores: the built-in ones, then the user's."""
        decode = self.settings.decode
        names = list(dict.fromkeys(decode.built_in))
        kind = SCORERS.get(self.scorer_kind(scorer))
        if kind and kind.is_bertsp:  # it scores only pairs, on which `joint` would repeat `lop`
            names = [name for name in names if name != "joint"]
        return [*names, *decode.own]

    def prediction_parts(self, dataset: str, scorer: str) -> list[str]:
        """Return the folders that `join_predictions` joins: DECODER/PART, "reranked" or "own"."""
        if scorer in self.own_result_names(dataset, "predictions"):
            return ["own"]
        parts = part_names(self.settings.decode.parts)
        folders = [f"{decoder}/{part}" for decoder in self.decoders(scorer) for part in parts]
        if self.experiment.rerank and self.datasets[dataset].corpus:  # reranking needs the text
            folders.append(RERANKED)
        return folders

    def decoder_settings(self, decoder: str) -> dict[str, Any]:
        """Return only the settings that a decoder reads, so that no other setting reruns it."""
        unused = {"built_in", "own"}
        if decoder in PAIRWISE and decoder != "ensemble":
            unused.add("exact_up_to")
        if decoder == "toposort":
            unused.add("time_limit")
        return self.settings.decode.model_dump(exclude=unused)

    def own_decoder(self, name: str) -> "OwnDecoder":
        """Return the user's decoder of this name."""
        from sentorder.evaluation.own_decoder import OwnDecoder

        return OwnDecoder(self.settings.local_folder, self.settings.decode.own[name])

    def own_decoder_location(self, decoder: str) -> list[str]:
        """Return the folder and the `module:function` of a user's decoder, or [] if built in."""
        function = self.settings.decode.own.get(decoder)
        return [str(self.settings.local_folder), function] if function else []

    def own_decoder_files(self, decoder: str) -> list[Path]:
        """Return the source files of a user's decoder, or [] if the decoder is built in."""
        return [] if decoder in PAIRWISE else self.own_decoder(decoder).source_files()

    def decoder_code(self, decoder: str) -> list[str]:
        """Return a decoder's module for `code_of`. A user's may import any part of the package."""
        return [PAIRWISE.get(decoder, ALL)]
