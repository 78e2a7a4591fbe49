from sentorder.evaluation.reranking import rerank_scores
from sentorder.evaluation.settings import Decoding
from sentorder.pipeline.job import folder, path, run
from sentorder.reranking.settings import Reranking

run(
    snakemake,
    rerank_scores,
    path(snakemake.input.scores),
    path(snakemake.input.split),
    folder(snakemake.input.model),
    Reranking.of_job(snakemake.params.settings),
    Decoding(**snakemake.params.decoding),
)
