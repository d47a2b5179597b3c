"""Score our presets and their peers on the test splits, for docs/results.md.

Usage: python benchmarks/accuracy.py corpus/test metrics/accuracy [--system default ...]
Each system's scores are kept in a file of its own, and the table shows all that are there.
"""

from pathlib import Path
from typing import Annotated

import srsly
import typer
from peers import difflib_links, load_simalign

from spacy_phrasealign.cli.choice import Choice
from spacy_phrasealign.corpora.formats import read_pairs
from spacy_phrasealign.corpora.metrics import report
from spacy_phrasealign.pipeline.gold import count_aligner, count_links

SYSTEMS = ["default", "fast", "pooled", "simalign", "difflib"]
ROWS = [
    *((c + part, "word_f") for c in ("mtref", "edinburgh", "rte") for part in ("", "-unseen")),
    *((corpus, "word_f") for corpus in ("wiki", "arxiv")),
    *((corpus, "phrase_f") for corpus in ("mtref", "mtref-unseen", "edinburgh")),
    *((f"ists-{genre}", "chunk_f") for genre in ("headlines", "headlines-unseen", "images")),
    *((corpus, "words_linked") for corpus in ("unrelated", "same-topic")),
    *(
        (f"ists-{g}", f"relation_{m}")
        for g in ("headlines", "images")
        for m in ("accuracy", "majority")
    ),
    *((c, f"{m}_calibration_error") for c in ("mtref", "edinburgh") for m in ("link", "phrase")),
]


def score_system(
    system: str, splits: Path, chunk_threshold: float | None, cache: Path | None
) -> dict:
    """`system` is a peer, a preset, or the folder of a trained pipeline."""
    peer = {"simalign": load_simalign, "difflib": lambda: difflib_links}.get(system, lambda: None)()
    if Path(system).is_dir():
        aligner = Choice(model=system).load()
    else:
        aligner = Choice(preset="pooled" if peer else system).load()
    aligner.initialize(cache=cache)
    scores = {}
    for path in sorted(splits.glob("*.spacy")):
        pairs = read_pairs(path)
        if peer:
            links = (peer(pair.source.words, pair.target.words) for pair in pairs)
            scores[path.stem] = report(count_links(aligner, pairs, links))
        else:
            own = pairs[0].kind == "chunks" and system != "pooled"
            scores[path.stem] = report(
                count_aligner(aligner, pairs, chunk_threshold if own else None)
            )
    return scores


def print_table(folder: Path) -> None:
    systems = {path.stem: srsly.read_json(path) for path in sorted(folder.glob("*.json"))}
    print("| Split | Metric |", " | ".join(systems), "|\n|---|---|" + "---|" * len(systems))
    for corpus, metric in ROWS:
        found = [scores.get(corpus, {}).get(metric) for scores in systems.values()]
        cells = [
            "{:.1f} ({:.1f}–{:.1f})".format(*(100 * s[k] for k in ("value", "low", "high")))
            if s
            else ""
            for s in found
        ]
        print(f"| {corpus} | {metric} |", " | ".join(cells), "|")


def main(
    splits: Path,
    output: Path,
    system: Annotated[list[str], typer.Option()] = SYSTEMS,
    chunk_threshold: float | None = None,
    cache: Path | None = None,
) -> None:
    output.mkdir(parents=True, exist_ok=True)
    for name in system:
        scores = score_system(name, splits, chunk_threshold, cache)
        srsly.write_json(output / f"{Path(name).name}.json", scores)
    print_table(output)


if __name__ == "__main__":
    typer.run(main)
