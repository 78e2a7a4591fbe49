"""B-TSort's and BerTSP's `test_results*.tsv`, decoded under every numbering."""

import re
from collections import defaultdict

import numpy as np
from scipy.special import expit

from sentorder.corpora.documents import draw
from sentorder.corpora.own.file import UserFile
from sentorder.corpora.readers.btsort import ScoredDocument, parse_results
from sentorder.decoding.decode import DECODERS, run
from sentorder.decoding.pairwise.problem import Problem
from sentorder.decoding.pairwise.toposort import has_cycle
from sentorder.errors import InputError
from sentorder.evaluation.external.findings import Findings
from sentorder.evaluation.indexing import numberings
from sentorder.limits import MAX_SENTENCES
from sentorder.progress import terminal_bar
from sentorder.settings import Decoding

PAIR_DECODERS = [name for name in DECODERS if name != "joint"]
LONG_ABOVE = 10


def holds_scores(file: UserFile) -> bool:
    if file.kind == "parquet":
        return False
    is_named = file.path.name.lower().startswith("test_results") and file.kind == "csv"
    return is_named or bool(re.match(r"\s*\d+-\d+-\d+\t", file.text))


def evaluate_scores(
    files: list[UserFile], decoders: list[str] | None, subset: str, settings: Decoding
) -> Findings:
    """Of BerTSP's two files, the one with both directions serves every decoder but toposort."""
    decoders = list(dict.fromkeys(name.lower() for name in decoders or PAIR_DECODERS))
    if unknown := [name for name in decoders if name not in PAIR_DECODERS]:
        raise InputError(f"Unknown decoder '{unknown[0]}'. Use one of: {', '.join(PAIR_DECODERS)}.")
    fewest, most = read_files(files)
    orders = defaultdict(list)
    with terminal_bar("Decoding", len(most), "documents") as bar:
        for name in most:
            bar.update()
            rng = np.random.default_rng([settings.seed, int(draw(name) * 2**48)])
            drawn, whole = (problem_of(d[name], settings, rng) for d in (fewest, most))
            if not belongs(drawn, subset):
                continue
            size = len(whole.p)
            keys = [(draw(most[name].texts[i]), draw(name, i)) for i in range(size)]
            solved: dict = {}
            for indexing, _, units in numberings(np.arange(size), settings.shuffles, rng):
                for decoder in decoders:
                    problem = (drawn if decoder == "toposort" else whole).renumbered(units)
                    result = run(decoder, problem, [keys[i] for i in units], solved)
                    orders[decoder, indexing].append((units[result.order], result.timed_out))
    if not orders:
        raise InputError(f"{files[0]} has no {subset} document. Choose another --subset.")
    findings = Findings()
    for decoder, indexing in sorted(orders, key=lambda key: decoders.index(key[0])):
        found, timeouts = zip(*orders[decoder, indexing], strict=True)
        findings.add(decoder, indexing, found, settings.shuffles if indexing == "shuffled" else 1)
        if indexing == "correct" and any(timeouts):
            findings.notes.append(f"{decoder} reached its time limit on {sum(timeouts)} documents.")
    findings.compare_numberings()
    return findings


def read_files(files: list[UserFile]) -> tuple[dict[str, ScoredDocument], ...]:
    """Return the documents of the file with the fewest pairs, and of that with the most."""
    tables = [parse_results(file.text, file) for file in files]
    sizes = [{name: document.size for name, document in table.items()} for table in tables]
    tables.sort(key=lambda table: sum(len(document.logits) for document in table.values()))
    pairs = [sum(len(document.logits) for document in table.values()) for table in tables]
    if len(files) > 2 or sizes[0] != sizes[-1] or len(set(pairs)) < len(pairs):
        raise InputError(
            f"{files[0]} and {files[-1]} are not BerTSP's TopoSort and TSP files of one run. "
            "Evaluate them one at a time."
        )
    if max(sizes[0].values(), default=0) > MAX_SENTENCES:
        raise InputError(f"{files[0]} has a document past the limit of {MAX_SENTENCES} sentences.")
    return tables[0], tables[-1]


def problem_of(document: ScoredDocument, settings: Decoding, rng: np.random.Generator) -> Problem:
    """A direction that was not scored is the other's complement. Of two, toposort draws one."""
    logits = np.full((document.size,) * 2, np.nan)
    for pair, logit in document.logits.items():
        logits[pair] = logit
    scored = ~np.isnan(logits)
    heads = np.triu(rng.random(logits.shape) < 0.5, 1)
    asked = scored & (~scored.T | heads | np.triu(~heads, 1).T)
    p = expit(np.where(scored, logits, -logits.T))
    np.fill_diagonal(p, 0)
    return Problem(p, asked, settings.exact_up_to, settings.time_limit)


def belongs(problem: Problem, subset: str) -> bool:
    if subset in ("all", "long"):
        return subset == "all" or len(problem.p) > LONG_ABOVE
    assert problem.asked is not None
    return has_cycle(problem.p, problem.asked) == (subset == "cyclic")
