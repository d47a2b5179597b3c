"""How well the other side of a passage covers each word, in terms that fit any language."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from rapidfuzz.distance import Indel
from rapidfuzz.process import cdist
from torch.nn.functional import cosine_similarity, normalize

from ..alignment.draft import Draft
from ..text.analysed import same_language
from .matches import Matching, is_silent

Columns = dict[str, Any]  # each a value for every word of a side, or one for all of them

_SURE = 0.9


def faint_scores(draft: Draft) -> tuple[dict[int, float], dict[int, float]]:
    """In the canonical order: each token's best link among those that fell short."""
    best: tuple[dict[int, float], dict[int, float]] = {}, {}
    for link, score in draft.faint_links.items():
        for own, token in zip(best, link, strict=True):
            own[token] = max(own.get(token, 0.0), score)
    return draft.reorder(*best)


def coverage(matching: Matching, faint: tuple[Mapping[int, float], ...]) -> list[Columns]:
    """For each side. They are alike whichever text is the source."""
    old, new = matching.sides
    links = np.zeros((len(old.words), len(new.words)), np.float32)
    for link, (score, _) in matching.passage.links.items():
        links[link] = score
    spelling = cdist(old.words, new.words, scorer=Indel.normalized_similarity)
    tables = np.stack([links, spelling, *_cosines(matching)])
    words = [
        _of_words(matching, side, own, faint[side])
        for side, own in enumerate((tables, tables.transpose(0, 2, 1)))
    ]
    wholes = list(map(_of_whole, words))
    shared = {
        "one language": same_language([old.text, new.text]),
        "other value": any(own.state not in ("same", "other") for own in matching.matches),
        "one side denies": words[0]["negation"].any() != words[1]["negation"].any(),
        "cosine of the means": _cosine_of_means(matching),
    }
    return [
        words[side]
        | {f"own {name}": value for name, value in wholes[side].items()}
        | {f"other {name}": value for name, value in wholes[1 - side].items()}
        | shared
        for side in (0, 1)
    ]


def _cosines(matching: Matching) -> np.ndarray:
    """(2, words, words), by the encoder's lowest layer and by its highest."""
    old, new = (normalize(side.vectors.float(), dim=-1) for side in matching.sides)
    return (old.permute(1, 0, 2) @ new.permute(1, 2, 0)).numpy(force=True)


def _cosine_of_means(matching: Matching) -> float:
    old, new = (normalize(side.vectors[:, -1].float(), dim=-1).mean(0) for side in matching.sides)
    return float(cosine_similarity(old, new, 0))


def _of_words(
    matching: Matching, side: int, tables: np.ndarray, faint: Mapping[int, float]
) -> Columns:
    """`tables` have a row for each word of this side."""
    own, other = matching.sides[side], matching.sides[1 - side]
    links, spelling, low, high = tables
    lexicon, rows = own.text.words.lexicon, np.arange(len(own.words))
    settled = [n for words, state in matching.matches if state != "other" for n in words[side]]
    is_settled = np.isin(rows, [*settled, *matching.passage.settled[side]])
    score = np.maximum(links.max(1), [faint.get(token, 0.0) for token in own.tokens])
    score = np.where(is_settled, 1.0, score)
    is_linked = links.any(1)
    partner = np.where(is_linked, links.argmax(1), high.argmax(1))
    is_content = np.array([lexicon.is_content(word) for word in own.words])
    is_negation = np.array([word in lexicon.negations for word in own.words])
    others = [other.words[n] for n in partner]
    denied = [word in other.text.words.lexicon.negations for word in others]
    lacking = (1 - score) * is_content
    columns = {
        "score": score,
        "odds": np.log((score + 0.002) / (1.002 - score)),
        "linked": is_linked,
        "settled": is_settled,
        "links": np.log1p((links > 0).sum(1)),
        "partner's links": np.log1p((links > 0).sum(0)[partner] * is_linked),
        "partner's score": links.max(0)[partner],
        "jump": np.log1p(np.abs(np.diff(partner, prepend=-1) - 1)) * is_linked,
        "spelling": spelling.max(1),
        "copied": spelling.max(1) == 1,
        "partner's spelling": spelling[rows, partner],
        "content": is_content,
        "partner is content": [other.text.words.lexicon.is_content(word) for word in others],
        "silent": [is_silent(word) for word in own.words],
        "negation": is_negation,
        "lone negation": is_negation & ~(is_linked & denied),
        "capital": [word[0].isupper() for word in own.written],
        "value": [n in matching.values[side] for n in rows],
        "letters": np.log([len(word) for word in own.written]),
        "lacking": lacking,
        "lacking beside": _around(lacking, 1),
        "lacking nearby": _around(lacking, 3),
        "score beside": _around(1 - score, 1),
        "score nearby": _around(1 - score, 3),
    }
    for name, cosines in (("low", low), ("high", high)):
        best = cosines.max(1)
        columns |= {
            f"{name} cosine": best,
            f"{name} cosine's margin": best - cosines.mean(1),
            f"{name} cosine of the partner": cosines[rows, partner],
            f"{name} cosine of a rival": cosines.max(0)[partner] - cosines[rows, partner],
            f"{name} cosine nearby": _around(1 - best, 2),
        }
    return {name: np.asarray(column, np.float32) for name, column in columns.items()}


def _of_whole(words: Columns) -> Columns:
    content, count = words["content"], max(1.0, words["content"].sum())
    return {
        "length": np.log(len(content)),
        "content words": np.log(count),
        "share lacking": words["lacking"].sum() / count,
        "unsure words": np.log1p((content * (words["score"] < _SURE)).sum()),
        "mean score": words["score"].mean(),
        "mean cosine": words["high cosine"].mean(),
        "share copied": (content * words["copied"] * (1 - words["capital"])).sum() / count,
    }


def _around(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of each one's neighbours. Past the ends there is nothing."""
    weights = np.r_[np.ones(reach), 0, np.ones(reach)] / (2 * reach)
    return np.convolve(np.pad(values, reach), weights, "valid").astype(np.float32)
