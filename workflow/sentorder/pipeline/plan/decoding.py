"""The plan of an experiment's scores and predictions, a user's own among them."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from sentorder.decoding.decoders import PAIRWISE, RERANKED
from sentorder.pipeline.code import ALL
from sentorder.pipeline.plan.models import ModelPlan, kind_of
from sentorder.scoring.scorers import SCORERS

if TYPE_CHECKING:
    from sentorder.evaluation.own_decoder import OwnDecoder


def parts(count: int) -> list[str]:
    return [str(part + 1) for part in range(count)]


class DecodingPlan(ModelPlan):
    def own_in_use(self, dataset: str, kind: str) -> list[str]:
        """Return the names of a user's scores or predictions that have a file for the split."""
        given = getattr(self.datasets[dataset], kind)
        return [name for name, own in given.items() if own.file(self.split)]

    def own_file(self, dataset: str, scorer: str) -> dict[str, str]:
        """Return the path of a user's results, by its name in the provenance."""
        file = self.own_results(dataset)[scorer].file(self.split)
        return {file.local or file.stored_name: self.path_of(f"{dataset}.{scorer}", file)}

    def own_local_file(self, dataset: str, scorer: str) -> list[str]:
        is_local = self.own_results(dataset)[scorer].file(self.split).local
        return list(self.own_file(dataset, scorer).values()) if is_local else []

    def own_download(self, dataset: str, scorer: str) -> list[str]:
        return [] if self.own_local_file(dataset, scorer) else [f"{dataset}.{scorer}"]

    def imports(self) -> list[str]:
        return [
            f"{self.data}/{kind}/{dataset}/{name}_parts/own/{kind}.parquet"
            for dataset in self.experiment.ordering
            for kind in ("scores", "predictions")
            for name in self.own_in_use(dataset, kind)
        ]

    def score_parts(self, dataset: str, scorer: str) -> list[str]:
        return parts(self.settings.score.parts) if kind_of(scorer) else ["own"]

    def decoders(self, scorer: str) -> list[str]:
        """Return a scorer's decoders. On scores of pairs alone, `joint` would repeat `lop`."""
        decode = self.settings.decode
        kind = SCORERS.get(kind_of(scorer))
        skipped = "joint" if kind and kind.is_papers else None
        return [*(name for name in dict.fromkeys(decode.built_in) if name != skipped), *decode.own]

    def prediction_parts(self, dataset: str, scorer: str) -> list[str]:
        if scorer in self.own_in_use(dataset, "predictions"):
            return ["own"]
        shares = parts(self.settings.decode.parts)
        decoded = [f"{decoder}/{part}" for decoder in self.decoders(scorer) for part in shares]
        is_reranked = self.experiment.rerank and self.datasets[dataset].corpus
        return [*decoded, RERANKED] if is_reranked else decoded

    def decoding(self, decoder: str) -> dict[str, Any]:
        """Return the settings that a decoder reads, so that a change of another reruns nothing."""
        unread = {"built_in", "own"}
        if decoder in PAIRWISE and decoder != "ensemble":
            unread.add("exact_up_to")
        if decoder == "toposort":
            unread.add("time_limit")
        return self.settings.decode.model_dump(exclude=unread)

    def own_decoder(self, name: str) -> "OwnDecoder":
        from sentorder.evaluation.own_decoder import OwnDecoder

        return OwnDecoder(self.settings.local_folder, self.settings.decode.own[name])

    def own_function(self, decoder: str) -> list[str]:
        """Return the folder and the `module:function` of a user's decoder."""
        own = self.settings.decode.own.get(decoder)
        return [str(self.settings.local_folder), own] if own else []

    def own_decoder_files(self, decoder: str) -> list[Path]:
        return [] if decoder in PAIRWISE else self.own_decoder(decoder).sources()

    def decoder_code(self, decoder: str) -> list[str]:
        """Return a decoder's module. A user's may import any part of the package."""
        return [PAIRWISE.get(decoder, ALL)]
