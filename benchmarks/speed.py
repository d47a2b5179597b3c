"""SimAlign and our presets on the same raw pairs, each in a fresh process, one after another.

Usage: python benchmarks/speed.py CORPORA/multimwa/mtref-test.tsv [--gpu-id 0]
"""

import multiprocessing
import platform
import re
import resource
import subprocess
import sys
import time
from collections import Counter
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path
from statistics import median
from typing import Annotated, Any

import typer

Pairs = list[tuple[str, str]]
BLANK = "import spacy; spacy.blank('en')"
STAGES = ("encoder", "parser", "scorer", "decoder")
WARM_UP = "Relying on teamwork, they made vaccines.", "They created vaccines through teamwork."
SINGLES = 30
PRESETS = ["default", "default+int8", "fast", "pooled"]


def seconds(work: Callable[..., Any], *args: Any) -> tuple[float, Any]:
    start = time.perf_counter()
    result = work(*args)
    return time.perf_counter() - start, result


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (
        2**20 if platform.system() == "Darwin" else 2**10
    )


def processor() -> str:
    file = Path("/proc/cpuinfo")
    info = file.read_text() if file.exists() else ""
    if not (found := re.search(r"model name\s*: (.*)", info)):
        return platform.processor()
    return ", ".join([found[1], *(own for own in ("avx2", "avx512f") if f" {own} " in info)])


def run_simalign(pairs: Pairs, gpu_id: int) -> dict:
    start = time.perf_counter()
    from peers import load_simalign

    peer = load_simalign(as_released=True, device="cpu" if gpu_id < 0 else f"cuda:{gpu_id}")
    peer(*map(str.split, WARM_UP))
    cold = time.perf_counter() - start
    times, links = zip(*(seconds(peer, a.split(), b.split()) for a, b in pairs), strict=True)
    # It has no batches, so each pair's time is its latency too.
    return {
        "cold": cold,
        "total": sum(times),
        "latency": median(times[:SINGLES]),
        "links": links,
        "peak": peak_megabytes(),
    }


def time_stages(spent: Counter, gpu_id: int) -> None:
    import torch

    from spacy_phrasealign.networks.encoding import encoder
    from spacy_phrasealign.networks.parsing.network import ParserNetwork
    from spacy_phrasealign.networks.scoring.default import LinkPhraseScorer
    from spacy_phrasealign.networks.scoring.pooled import PooledScorer
    from spacy_phrasealign.pipeline import phrase_aligner

    def wrap(stage: str, owner: Any, name: str) -> None:
        original = getattr(owner, name)

        def timed(*args: Any) -> Any:
            start, result = time.perf_counter(), original(*args)
            if gpu_id >= 0:
                torch.cuda.synchronize()
            spent[stage] += time.perf_counter() - start
            return result

        setattr(owner, name, timed)

    wrap("encoder", encoder, "encode_segments")
    wrap("parser", ParserNetwork, "parse")
    wrap("scorer", LinkPhraseScorer, "score")
    wrap("scorer", PooledScorer, "score")
    wrap("decoder", phrase_aligner, "decode_trees")


def spaced_links(alignment: Any) -> set[tuple[int, int]]:
    """Links between spaCy's tokens, as links between the words that spaces separate."""
    source, target = (
        [doc.text.count(" ", 0, token.idx) for token in doc]
        for doc in (alignment.source, alignment.target)
    )
    return {(source[i], target[j]) for i, j in alignment.links}


def run_preset(pairs: Pairs, gpu_id: int, preset: str) -> dict:
    start = time.perf_counter()
    from spacy_phrasealign.cli.choice import Choice

    name, *options = preset.split("+")
    aligner = Choice(preset=name, gpu_id=gpu_id, int8="int8" in options).load()
    aligner.align(*WARM_UP)
    result: dict[str, Any] = {"cold": time.perf_counter() - start}
    spent: Counter = Counter()
    time_stages(spent, gpu_id)
    result["total"], alignments = seconds(lambda: list(aligner.align_pairs(pairs)))
    result |= {"stages": dict(spent), "peak": peak_megabytes()}
    result["links"] = list(map(spaced_links, alignments))
    docs = [(alignment.source, alignment.target) for alignment in alignments]
    # A pass takes only seconds, so its time is noisy.
    result["processed"] = median(seconds(list, aligner.align_pairs(docs))[0] for _ in range(5))
    result["latency"] = median(seconds(aligner.align, *pair)[0] for pair in pairs[:SINGLES])
    return result


def first_answer() -> str:
    """The command against a blank pipeline, each in a new process, in turns."""
    commands = ["-m", "spacy_phrasealign", "text", *WARM_UP], ["-c", BLANK]
    run = partial(subprocess.run, check=True, capture_output=True)
    times = [[seconds(run, [sys.executable, *own])[0] for own in commands] for _ in range(3)]
    ours, blank = map(median, zip(*times, strict=True))
    return f"`phrasealign text` takes {ours:.1f} s, {ours / blank:.2f}x `{BLANK}`."


def in_fresh_process(work: Callable[..., Any], *args: Any) -> Any:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *args).result()


def read_corpus(corpus: Path) -> tuple[Pairs, list[set]]:
    from spacy_phrasealign.corpora.formats import read_pairs

    gold = read_pairs(corpus)
    texts = [(" ".join(pair.source.words), " ".join(pair.target.words)) for pair in gold]
    return texts, [set(pair.links) for pair in gold]


def word_f1(found: list, gold: list[set]) -> float:
    from spacy_phrasealign.corpora.counts import precision_and_recall

    precision, recall, count = map(
        sum, zip(*map(precision_and_recall, map(set, found), gold), strict=True)
    )
    return 200 * precision * recall / (precision + recall) / count


def main(
    corpus: Path,
    preset: Annotated[list[str], typer.Option()] = PRESETS,
    limit: int | None = None,
    gpu_id: int = -1,
) -> None:
    # Not in this process: a child starts from its parent's peak memory.
    pairs, gold = (part[:limit] for part in in_fresh_process(read_corpus, corpus))
    runs = {"SimAlign": in_fresh_process(run_simalign, pairs, gpu_id)}
    runs |= {name: in_fresh_process(run_preset, pairs, gpu_id, name) for name in preset}
    peer = runs["SimAlign"]["total"]

    def speed(taken: float) -> str:
        return f"{len(pairs) / taken:.1f} ({peer / taken:.1f}x)"

    def shares(run: dict) -> str:
        parts = [run["stages"][stage] / run["total"] for stage in STAGES]
        return " / ".join(f"{100 * part:.0f}" for part in (*parts, 1 - sum(parts)))

    rows: dict[str, Callable[[dict], str]] = {
        "Raw pairs a second": lambda run: speed(run["total"]),
        "Pairs of processed Docs a second": lambda r: (
            speed(r["processed"]) if "stages" in r else ""
        ),
        "Time, against the encoder's alone": lambda r: (
            f"{r['total'] / r['stages']['encoder']:.2f}x" if "stages" in r else ""
        ),
        "Word F1, from raw text": lambda run: f"{word_f1(run['links'], gold):.1f}",
        "One pair, median ms": lambda run: f"{1000 * run['latency']:.0f}",
        "Cold start, s": lambda run: f"{run['cold']:.1f}",
        "Peak memory, MB": lambda run: f"{run['peak']:.0f}",
        f"% in {' / '.join(STAGES)} / other": lambda run: shares(run) if "stages" in run else "",
    }
    print(
        f"| {len(pairs)} pairs, {processor()} |",
        " | ".join(runs),
        "|\n" + "|---" * (len(runs) + 1) + "|",
    )
    for name, cell in rows.items():
        print(f"| {name} |", " | ".join(map(cell, runs.values())), "|")
    print(f"\n{first_answer()}")


if __name__ == "__main__":
    typer.run(main)
