"""Features of the joint aligner's phrase edits, after MANLI (MacCartney et al. 2008).

The feature vector has a part for each type of edit: one word to one word, a longer
substitution, a deletion and an insertion. A last part sums link probabilities.
"""

from typing import NamedTuple

import numpy as np
from torch.nn.functional import normalize

from ...forms import is_punctuation
from ...memo import compiled
from ...networks.scoring.surface import cell_features, equal_items
from ...networks.scoring.types import Block, Side

# Channels of a word pair. The first _SIMILARITIES are similarities.
_EQUAL, _LEMMA, _LETTERS, _MEANING, _SIMILARITY, _LEFT, _RIGHT, _DISTANCE = range(8)
_SIMILARITIES = 5
_CELL = 48
_WORD = 8
_PHRASE = 2 * _SIMILARITIES + 2 * _WORD + 17
_ALONE = _WORD + 2
_LINK = 3

N_EDIT_FEATURES = _CELL + _PHRASE + 2 * _ALONE + _LINK


class Evidence(NamedTuple):
    """What the features of all of a block's edits are made from."""

    cells: np.ndarray  # source words, target words, _CELL
    links: np.ndarray  # source words, target words, _LINK
    words: tuple[np.ndarray, np.ndarray]  # words, _WORD
    constituents: tuple[np.ndarray, np.ndarray]  # start, end: whether those words are one
    letters: tuple[np.ndarray, np.ndarray]  # words + 1: how many letters come before


def all_edits(n: int, m: int, max_length: int) -> np.ndarray:
    """Every deletion, insertion and pairing of up to `max_length` words a side."""
    left, right = (
        np.array([(0, 0), *((a, b) for a in range(k) for b in range(a + 1, k + 1)[:max_length])])
        for k in (n, m)
    )
    return np.hstack([np.repeat(left, len(right), 0), np.tile(right, (len(left), 1))])[1:]


def gather_evidence(block: Block, link_scores: np.ndarray | None) -> Evidence:
    """Without `link_scores` this is the classic set: it reads no contextual vector."""
    source, target = block
    cells = _word_pairs(source, target)
    links = np.zeros((*cells.shape[:2], _LINK), np.float32)
    if link_scores is not None:
        p = link_scores.clip(0.002, 0.998)
        links[:] = np.stack([4 * (p - 0.5), np.log(p / (1 - p)) / 2, np.sign(p - 0.5)], -1)
    words = _words(source, cells.max(1)), _words(target, cells.max(0))
    constituents = _constituents(source), _constituents(target)
    return Evidence(cells, links, words, constituents, (_letters(source), _letters(target)))


def edit_features(evidence: Evidence, edits: np.ndarray) -> np.ndarray:
    features = np.zeros((len(edits), N_EDIT_FEATURES), np.float32)
    _fill(features, np.ascontiguousarray(edits), evidence)
    return features


def _kinds(side: Side) -> np.ndarray:
    """(words, 3): a content word, punctuation, or a function word."""
    content = np.array([side.lexicon.is_content(word) for word in side.words])
    marks = np.array([is_punctuation(word) for word in side.words])
    return np.stack([content, marks, ~content & ~marks], 1).astype(np.float32)


def _word_pairs(source: Side, target: Side) -> np.ndarray:
    surface = cell_features(source, target)
    contrast, equal, unique, prefix, _, letters, same_number, _, distance = np.moveaxis(
        surface[..., :9], -1, 0
    )
    same_lemma = equal_items(*(list(map(s.lexicon.lemma, s.words)) for s in (source, target)))
    # The encoder's first layer is its table of word vectors, before any context.
    left, right = (normalize(side.vectors[:, 0].float()) for side in (source, target))
    meaning = (left @ right.T).cpu().numpy()
    similar = np.maximum.reduce([same_lemma, same_number, letters, (meaning - 0.1) / 0.6])
    similar = similar.clip(0, 1)
    around = np.pad(similar**2, 2)
    around[1, 1] = around[-2, -2] = 1  # the starts match, and so do the ends
    before, after = around[1:-3, 1:-3], around[3:-1, 3:-1]
    n, m = similar.shape
    window = sum(around[a : a + n, b : b + m] for a in range(5) for b in range(5)) - similar**2
    best = [similar >= similar.max(axis, keepdims=True) for axis in (0, 1)]
    channels = [equal, same_lemma, letters, meaning, similar, before, after, distance]
    channels += [unique, prefix, same_number, contrast, before * after, similar * distance]
    channels += [around[:-4, :-4], around[4:, 4:], similar * (best[0] & best[1])]
    channels += [meaning > 0.3, meaning > 0.45, window / 4]
    kinds = _kinds(source), _kinds(target)
    alike = [np.outer(kinds[0][:, k], kinds[1][:, k]) for k in range(3)]
    for kind in (*alike, 1 - sum(alike)):
        parts = (1, equal, similar, before + after, distance, window / 4, (before + after) * equal)
        channels += [kind * part for part in parts]
    return np.stack(channels, -1, dtype=np.float32, casting="unsafe")


def _words(side: Side, best: np.ndarray) -> np.ndarray:
    """Each word's kind, and how like it and its neighbours are to anything in the other text."""
    kinds, similar = _kinds(side), best[:, _SIMILARITY] ** 2
    padded = np.pad(similar, 1, constant_values=1)
    columns = [*kinds.T, similar, similar * kinds[:, 0], padded[:-2], padded[2:]]
    return np.stack([*columns, padded[:-2] * padded[2:]], 1, dtype=np.float32)


def _constituents(side: Side) -> np.ndarray:
    table = np.zeros((len(side.words) + 1,) * 2, np.float32)
    table[side.tree.starts, side.tree.ends] = 1
    return table


def _letters(side: Side) -> np.ndarray:
    return np.cumsum([0, *(sum(map(str.isalnum, word)) for word in side.words)])


@compiled
def _fill(features: np.ndarray, edits: np.ndarray, evidence: Evidence) -> None:
    cells, links, words, constituents, _ = evidence
    for number in range(len(edits)):
        a, b, c, d = edits[number]
        row = features[number]
        if a == b or c == d:
            side, start, end = (1, c, d) if a == b else (0, a, b)
            at = _CELL + _PHRASE + side * _ALONE
            for word in range(start, end):
                for k in range(_WORD):
                    row[at + k] += words[side][word, k] / 2
            row[at + _WORD] = end - start > 1
            row[at + _WORD + 1] = end - start > 1 and constituents[side][start, end] > 0
            continue
        for i in range(a, b):
            for j in range(c, d):
                for k in range(_LINK):
                    row[N_EDIT_FEATURES - _LINK + k] += links[i, j, k]
        if b - a == d - c == 1:
            row[:_CELL] = cells[a, c]
        else:
            _fill_phrase(row[_CELL:], (a, b, c, d), evidence)


@compiled
def _fill_phrase(row: np.ndarray, edit: tuple[int, int, int, int], evidence: Evidence) -> None:
    cells, _, words, constituents, letters = evidence
    a, b, c, d = edit
    short, long = min(b - a, d - c), max(b - a, d - c)
    for k in range(_SIMILARITIES):
        for i in range(a, b):
            for j in range(c, d):
                row[k] = max(row[k], cells[i, j, k])
                row[_SIMILARITIES + k] += cells[i, j, k] / (short * long)
    at = 2 * _SIMILARITIES
    for side, start, end in ((0, a, b), (1, c, d)):
        for word in range(start, end):
            for k in range(_WORD):
                row[at + _WORD * (end - start > 1) + k] += words[side][word, k] / 2
    at += 2 * _WORD
    before, after = cells[a, c, _LEFT], cells[b - 1, d - 1, _RIGHT]
    whole = constituents[0][a, b] + constituents[1][c, d]
    same_length = letters[0][b] - letters[0][a] == letters[1][d] - letters[1][c]
    equal = short == long
    for offset in range(short):
        equal = equal and cells[a + offset, c + offset, _EQUAL] > 0
    row[at], row[at + 1], row[at + 2] = before, after, before * after
    row[at + 3], row[at + 4] = cells[a, c, _DISTANCE], equal
    row[at + 5], row[at + 6] = whole == 2, whole == 1
    row[at + 7] = same_length * row[_LETTERS]  # "anti - virus" and "antivirus"
    row[at + 8], row[at + 9] = cells[a, c, _SIMILARITY], cells[b - 1, d - 1, _SIMILARITY]
    row[at + 10] = 1
    row[at + 11 + 3 * (short > 1) + min(long, 4) - 2] = 1
