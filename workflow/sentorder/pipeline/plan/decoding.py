"""The plan of an experiment's scores and predictions, a user's own among them."""

from pathlib import Path
from typing import TYPE_CHECKING

from sentorder.decoding.decoders import PAIRWISE
from sentorder.evaluation.predictions import INDEXINGS
from sentorder.pipeline.code import Code, code_of, whole_package
from sentorder.pipeline.inputs import Input
from sentorder.pipeline.plan.models import ModelPlan, kind_of
from sentorder.scoring.scorers import SCORERS

if TYPE_CHECKING:
    from sentorder.evaluation.own_decoder import OwnDecoder

READ_BY_RERANKER = {"shuffles", "time_limit", "seed"}


def parts(count: int) -> list[str]:
    return [str(part + 1) for part in range(count)]


class DecodingPlan(ModelPlan):
    def own_in_use(self, dataset: str, kind: str) -> list[str]:
        """`kind` is scores or predictions. A run on dev uses those that have a file for it."""
        given = getattr(self.datasets[dataset], kind)
        return [name for name, own in given.items() if own.file(self.split)]

    def own_file(self, dataset: str, scorer: str) -> Input:
        return self.paths_of(f"{dataset}.{scorer}")[self.split]

    def own_downloads(self, dataset: str, scorer: str) -> list[str]:
        return self.downloads_of(f"{dataset}.{scorer}")

    def imports(self) -> dict[str, tuple[str, Path]]:
        """Return the kind and the file behind each result that comes from a user's own."""
        found = {}
        for dataset in self.experiment.ordering:
            for kind in ("scores", "predictions"):
                for name in self.own_in_use(dataset, kind):
                    result = self.result("import_own", kind=kind, dataset=dataset, scorer=name)
                    found[result] = kind, self.own_file(dataset, name).value
        return found

    def decoders(self, scorer: str) -> list[str]:
        """On scores of pairs alone, `joint` would only repeat `lop`."""
        decode, kind = self.settings.decode, SCORERS.get(kind_of(scorer))
        skipped = "joint" if kind and kind.is_papers else None
        return [*(name for name in dict.fromkeys(decode.built_in) if name != skipped), *decode.own]

    def pieces(self, kind: str, dataset: str, scorer: str) -> list[str]:
        names = {"dataset": dataset, "scorer": scorer}
        if scorer in self.own_in_use(dataset, kind):
            return [self.result("import_own", kind=kind, **names)]
        if kind == "scores":
            shares = parts(self.settings.score.parts)
            return [self.result("score_documents", **names, part=part) for part in shares]
        decoded = [
            self.result("decode_orders", **names, decoder=decoder, indexing=indexing, part=part)
            for indexing in INDEXINGS
            for decoder in self.decoders(scorer)
            for part in parts(self.settings.decode.parts)
        ]
        is_reranked = self.experiment.rerank and self.datasets[dataset].corpus
        return [*decoded, self.result("rerank", **names)] if is_reranked else decoded

    def decoding(self, decoder: str, indexing: str) -> Input:
        """Return the settings that one job reads, so that a change of another does not rerun it."""
        unread = {"built_in", "own"}
        if indexing != "shuffled":
            unread.add("shuffles")
        if decoder in PAIRWISE and decoder != "ensemble":
            unread.add("exact_up_to")
        if decoder == "toposort":
            unread.add("time_limit")
        return Input(self.settings.decode, self.settings.decode.model_dump(exclude=unread))

    def decoding_for_reranker(self) -> Input:
        decode = self.settings.decode
        return Input(decode, decode.model_dump(include=READ_BY_RERANKER))

    def own_decoder(self, name: str) -> "OwnDecoder":
        from sentorder.evaluation.own_decoder import OwnDecoder

        return OwnDecoder(self.settings.local_folder, self.settings.decode.own[name])

    def decoder_function(self, decoder: str) -> Input:
        if decoder in PAIRWISE:
            return Input(None, PAIRWISE[decoder])
        own = self.own_decoder(decoder)
        return Input(own, [self.settings.decode.own[decoder], Code(tuple(own.sources()))])

    def decoder_code(self, decoder: str) -> Code:
        """A user's decoder may import any of the package."""
        return code_of(PAIRWISE[decoder]) if decoder in PAIRWISE else whole_package()

    def try_own_files(self, due: set[Path]) -> None:
        """Find now what can be found without the corpus, in whatever is new."""
        for result, (kind, file) in self.imports().items():
            if Path(result) in due and file.exists() and file.suffix != ".npy":
                from sentorder.evaluation.external.own_predictions import read_own_predictions
                from sentorder.evaluation.external.own_scores import read_score_file
                from sentorder.inputs.file import UserFile

                (read_score_file if kind == "scores" else read_own_predictions)(UserFile(file))
        for name in self.settings.decode.own:
            if any(name in result.parts and "predictions" in result.parts for result in due):
                self.own_decoder(name).try_out()
