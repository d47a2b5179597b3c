"""An NLI cross-encoder: does one text entail another, contradict it, or neither?"""

import math
import warnings
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from itertools import chain
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import srsly
import torch

from ...devices import Linear, batch_scale, batches_by_size, current_device
from ...errors import FormatError, ModelError, NotEnglishWarning
from ...threads import each_batch
from ...weights import checksum
from .cache import once_each
from .deberta import FILES, Checkpoint, Deberta
from .judge import Marked, Tuning, pieces_of
from .reader import Reader
from .transformer import LOCK, cached_folder, quiet_transformers

DEFAULT_CHECKER = "cross-encoder/nli-deberta-v3-xsmall"
MULTILINGUAL_CHECKER = "MoritzLaurer/mDeBERTa-v3-base-xnli-multilingual-nli-2mil7"
_REVISIONS = {
    DEFAULT_CHECKER: "a150876415327c80daeff35ca6f68f5ed8cf5c24",
    MULTILINGUAL_CHECKER: "b5113eb38ab63efdd7f280f8c144ea8b13f978ce",
}
ENTAILED, NEUTRAL, CONTRADICTED = range(3)

_BATCH_PIECES = 768
_MAX_PIECES = 512
# "Government" in three scripts. Multilingual vocabularies take 3 to 6 pieces, English ones 11 up.
_PROBE, _MAX_PROBE_PIECES = "правительство الحكومة सरकार", 8

Inference = tuple[str, str]  # a premise and a hypothesis


class Checker:
    """Nothing is loaded until it is first called. The default one leaves claims to its `reader`."""

    def __init__(self, name: str | None = None):
        self.name = name or DEFAULT_CHECKER
        self.reader = Reader()
        self._stored = b""
        self._loaded: tuple[Any, Any] | None = None
        self._checkpoint: Checkpoint | None = None
        self._tuned: Deberta | None = None

    def __call__(self, pairs: Sequence[Inference]) -> np.ndarray:
        """(pairs, 3): the chances of ENTAILED, NEUTRAL and CONTRADICTED."""
        with LOCK:
            rows = once_each(pairs, self._run, None, self.name)
        return np.array([row.numpy() for row in rows], np.float32).reshape(-1, 3)

    def both_ways(self, pairs: Sequence[Inference]) -> np.ndarray:
        """(pairs, 2, 3): from the first text to the second, and back."""
        return self([own for a, b in pairs for own in ((a, b), (b, a))]).reshape(-1, 2, 3)

    @property
    def fingerprint(self) -> str:
        """It knows a copy of the default checker under any name."""
        with LOCK:
            if self._checkpoint or self._folder():
                last = self.checkpoint().weights["classifier.weight"]
            else:
                last = list(self.model()[1].parameters())[-2]
            return checksum(last.numpy(force=True).tobytes())

    @torch.no_grad()
    def judge(self, texts: Sequence[Marked], tuning: Tuning) -> list[torch.Tensor]:
        """For each, (words, 2): the odds of the `Judge`. They are NaN for what it cannot read."""
        with LOCK:
            (config, tokenizer, weights), device = self.checkpoint(), current_device()
            if self._tuned is None or self._tuned.device != device:
                changed = tuning.change.applied_to(weights, "deberta.encoder.")
                self._tuned = Deberta(config, changed, device)
            network, judge = self._tuned, tuning.judge.to(device)
            rows = [pieces_of(tokenizer, marked) for marked in texts]

            def run(batch: list[int]) -> list[torch.Tensor]:
                ids = [rows[n].ids for n in batch]
                marks = torch.tensor([own for n in batch for own in rows[n].marks], device=device)
                (last,) = deque(network.states(ids, judge.embed(marks)), 1)
                return [judge(own).exp().cpu() for own in last.split(list(map(len, ids)))]

            batches = _batches([len(row.ids) for row in rows], device)
            odds = each_batch(run, batches, side_by_side=device.type == "cpu")
        found, unknown = {}, tokenizer.token_to_id("[UNK]")
        for n, own in zip(chain(*batches), chain(*odds), strict=True):
            own[torch.tensor(rows[n].ids) == unknown] = math.nan
            words = own.new_full((sum(map(len, texts[n].words)) + 1, 2), math.nan)
            owners = (torch.tensor(rows[n].owners) + 1)[:, None].expand_as(own)
            found[n] = words.scatter_reduce(0, owners, own, "sum", include_self=False)[1:]
        return [found[n] for n in range(len(texts))]

    def warn_unless_multilingual(self) -> None:
        tokenizer, _ = self.model()
        pieces = tokenizer(_PROBE, add_special_tokens=False)["input_ids"]
        if len(pieces) > _MAX_PROBE_PIECES or tokenizer.unk_token_id in pieces:
            warnings.warn(
                f"A text is not in English, and the checker {self.name!r} is not multilingual. "
                "Unless it was trained on that language, its verdict means nothing: leave "
                "`checker` (--checker) out.",
                NotEnglishWarning,
                stacklevel=2,
            )

    def to_bytes(self) -> bytes:
        """The model with its tokenizer, or nothing if it was never used."""
        if self._loaded is None and self._checkpoint is None:
            return self._stored
        with LOCK, TemporaryDirectory() as folder, quiet_transformers():
            for part in self.model():
                part.save_pretrained(folder)
            return srsly.msgpack_dumps({f.name: f.read_bytes() for f in Path(folder).iterdir()})

    def from_bytes(self, data: bytes) -> None:
        self._stored, self._loaded, self._checkpoint, self._tuned = data, None, None, None

    def __getstate__(self) -> dict[str, Any]:
        unloaded = dict.fromkeys(["_loaded", "_checkpoint", "_tuned"])
        return vars(self) | unloaded | {"_stored": self.to_bytes()}

    def checkpoint(self) -> Checkpoint:
        """Of the default checker, or of a copy of it."""
        if self._checkpoint is None and (folder := self._folder()):
            with _loading(self.name):
                self._checkpoint = Checkpoint.read(folder)
        elif self._checkpoint is None:
            tokenizer, module = self.model()
            config, vocabulary = (
                module.config.to_json_string(),
                tokenizer.backend_tokenizer.to_str(),
            )
            self._checkpoint = Checkpoint.of(
                config.encode(), vocabulary.encode(), module.state_dict()
            )
        return self._checkpoint

    def _folder(self) -> Path | None:
        """The default checker's files, unless a model is loaded or was stored with the pipeline."""
        if self.name != DEFAULT_CHECKER or self._loaded or self._stored:
            return None
        return cached_folder(self.name, _REVISIONS[self.name], FILES)

    def model(self) -> tuple[Any, Any]:
        if self._loaded is None:
            self._loaded = _unpacked(self._stored) if self._stored else _pretrained(self.name)
            self._stored = b""
        tokenizer, module = self._loaded
        return tokenizer, module.to(current_device())

    @torch.no_grad()
    def _run(self, pairs: Sequence[Inference]) -> list[torch.Tensor]:
        tokenizer, module = self.model()
        limit = min(tokenizer.model_max_length, module.config.max_position_embeddings, _MAX_PIECES)
        rows = [(n, row) for n, pair in enumerate(pairs) for row in _rows(tokenizer, pair, limit)]
        batches = _batches([len(row["input_ids"]) for _, row in rows], module.device)
        logits = []
        for batch in batches:
            inputs = tokenizer.pad([rows[i][1] for i in batch], return_tensors="pt", verbose=False)
            logits.append(module(**inputs.to(module.device)).logits.float())
        chances = torch.cat(logits).softmax(1).cpu() @ _label_shares(module.config, self.name)
        order = [rows[i][0] for batch in batches for i in batch]
        # Of a pair in parts, the least entailed one stands for all.
        found = dict(sorted(zip(order, chances, strict=True), key=lambda x: -x[1][ENTAILED]))
        return [found[number].clone() for number in range(len(pairs))]


def _batches(sizes: Sequence[int], device: torch.device) -> list[list[int]]:
    return list(batches_by_size(sizes, _BATCH_PIECES * batch_scale(device)))


def _rows(tokenizer: Any, pair: Inference, limit: int) -> list[Any]:
    """A pair past the limit is cut into as many corresponding parts as it takes."""
    # A lone surrogate is no text to a tokenizer, and a literal "[SEP]" is nothing but text.
    texts = [text.encode("utf-8", "replace").decode() for text in pair]
    row = tokenizer(*texts, split_special_tokens=True, verbose=False)
    count = math.ceil(len(row["input_ids"]) / limit)
    if count == 1:
        return [row]
    parts = (
        [t[len(t) * n // count : len(t) * (n + 1) // count] or " " for n in range(count)]
        for t in texts
    )
    return [row for part in zip(*parts, strict=True) for row in _rows(tokenizer, part, limit)]


def _label_shares(config: Any, name: str) -> torch.Tensor:
    """(its labels, 3). Models order their labels differently, and some have only two."""
    labels = [str(config.id2label[number]).lower() for number in range(config.num_labels)]
    starts = {"entail": [1.0, 0, 0], "neutral": [0, 1.0, 0], "contradict": [0, 0, 1.0]}
    if sum(label.startswith("entail") for label in labels) != 1:
        raise ModelError(
            f"The checker {name!r} has the labels {labels}, and none is 'entailment'. Name an NLI "
            "model, or put the labels' names into id2label in its config.json."
        )
    shares = [[s for start, s in starts.items() if label.startswith(start)] for label in labels]
    return torch.tensor([found[0] if found else [0, 0.5, 0.5] for found in shares])


def _from_pretrained(source: str, **options: Any) -> tuple[Any, Any]:
    from transformers import AutoModelForSequenceClassification, AutoTokenizer

    module = AutoModelForSequenceClassification.from_pretrained(
        source, dtype=torch.float32, trust_remote_code=False, **options
    )
    for part in module.modules():
        if type(part) is torch.nn.Linear:
            part.__class__ = Linear
        if hasattr(part, "pos_ebd_size"):
            hook = partial(_keep_near_distances, part.pos_ebd_size)
            part.register_forward_pre_hook(hook, with_kwargs=True)
    return AutoTokenizer.from_pretrained(source, trust_remote_code=False, **options), module.eval()


def _keep_near_distances(reach: int, attention: Any, args: Any, kwargs: dict[str, Any]) -> Any:
    """DeBERTa scores each piece against 512 distances, of which a sentence has far fewer."""
    if (distances := kwargs.get("rel_embeddings")) is None:
        return None
    near = attention.pos_ebd_size = min(reach, args[0].shape[1])
    return args, kwargs | {"rel_embeddings": distances[reach - near : reach + near]}


def _pretrained(name: str) -> tuple[Any, Any]:
    revision = _REVISIONS.get(name)
    with _loading(name):
        try:
            with quiet_transformers():  # a copy on this machine asks no server
                return _from_pretrained(name, revision=revision, local_files_only=True)
        except (OSError, ValueError):
            return _from_pretrained(name, revision=revision)


@contextmanager
def _loading(name: str) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # each of the loaders below raises its own kind
        raise ModelError(
            f"The checker {name!r} could not be loaded or downloaded. With a network connection, "
            "check once; or set `checker` (--checker) to the folder of an NLI cross-encoder. "
            f"The cause: {error}"
        ) from error


def _unpacked(data: bytes) -> tuple[Any, Any]:
    with TemporaryDirectory(ignore_cleanup_errors=True) as folder, quiet_transformers():
        try:
            files: Any = srsly.msgpack_loads(data)
            for name, content in files.items():
                Path(folder, Path(name).name).write_bytes(content)
            return _from_pretrained(folder, use_safetensors=True)
        except Exception as error:
            raise FormatError(
                f"The saved checker.bin cannot be loaded ({error}). Delete it from the saved "
                "pipeline, to have the checker downloaded again."
            ) from error
