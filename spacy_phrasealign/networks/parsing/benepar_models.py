"""benepar's own models, such as benepar_en3, on current transformers.

benepar's loader and spaCy component fail there, so its model classes are put together here.
"""

import tempfile
import threading
from collections.abc import Mapping, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import srsly
import torch
from safetensors.torch import load, save

from ...devices import batches_by_size, current_device
from ...errors import FormatError, ModelError
from ...text.tree import Bracket
from ...text.words import Segment
from .cky import best_brackets

_WEIGHTS = "benepar_model.bin"
_BATCH_WORDS = 400
# The parser reads only a word's last piece, so it needs no more of a URL than its end.
_MAX_WORD_CHARACTERS = 60
_LOCK = threading.Lock()


class BeneparParser:
    """A model in benepar's exported layout. It runs its own encoder."""

    encoder = None

    def __init__(self, name: str):
        self.name = name
        self._parser: Any = None
        self._files: dict[str, bytes] = {}

    def __call__(
        self, segments: Sequence[Segment], vectors: Sequence[torch.Tensor]
    ) -> list[list[Bracket]]:
        with _LOCK:
            parser = self._loaded()
            labels = sorted(parser.label_vocab, key=parser.label_vocab.get)
            parts = [
                (index, *part)
                for index, segment in enumerate(segments)
                for part in self._parts_that_fit(segment)
            ]
            found: list[list[Bracket]] = [[] for _ in segments]
            for batch in batches_by_size([len(part[2].words) for part in parts], _BATCH_WORDS):
                charts = parser.parse([parts[i][2] for i in batch], return_scores=True)
                for i, chart in zip(batch, charts, strict=True):
                    index, shift, _ = parts[i]
                    scores = chart[..., 1:]
                    brackets = best_brackets(scores.max(-1), scores.argmax(-1) + 1, labels)
                    found[index] += [(a + shift, b + shift, label) for a, b, label in brackets]
            return found

    def to_bytes(self) -> bytes:
        state = {name: t.cpu().clone() for name, t in self._loaded().state_dict().items()}
        return srsly.msgpack_dumps({"files": self._files, "weights": save(state)})

    def from_bytes(self, data: bytes) -> None:
        stored: Any = srsly.msgpack_loads(data)
        with tempfile.TemporaryDirectory() as folder:
            for name, content in stored["files"].items():
                (Path(folder) / Path(name).name).write_bytes(content)
            self._parser = _build(Path(folder), load(stored["weights"]))
        self._files = stored["files"]

    def _loaded(self) -> Any:
        if self._parser is None:
            folder = _locate(self.name)
            try:
                state = torch.load(folder / _WEIGHTS, map_location="cpu", weights_only=True)
            except Exception as error:  # torch raises whatever its unpickler met
                raise FormatError(
                    f"{folder / _WEIGHTS} is damaged, or holds more than plain tensors and is "
                    "not safe to load. Download or export the model again."
                ) from error
            self._parser = _build(folder, state)
            self._files = {
                file.name: file.read_bytes()
                for file in folder.iterdir()
                if file.suffix in (".json", ".model", ".txt")
            }
        return self._parser.to(current_device())

    def _parts_that_fit(self, segment: Segment) -> list[tuple[int, SimpleNamespace]]:
        """The segment, halved until each part is within the model's limits."""
        tokenizer = self._parser.retokenizer.tokenizer
        words = [word[-_MAX_WORD_CHARACTERS:] for word in segment.words]
        pieces = tokenizer(words, add_special_tokens=False)["input_ids"]
        words = [word if ids else "_" for word, ids in zip(words, pieces, strict=True)]
        timing = self._parser.add_timing
        max_words = len(words) if timing is None else len(timing.timing_table) - 2
        max_pieces = min(tokenizer.model_max_length, 512) * 3 // 4  # running text can need more
        parts, todo = [], [(0, len(words))]
        while todo:
            start, end = todo.pop()
            fits = sum(map(len, pieces[start:end])) <= max_pieces and end - start <= max_words
            if fits or end - start == 1:
                spaces = [*segment.spaces[start : end - 1], False]
                example = SimpleNamespace(words=words[start:end], space_after=spaces, tree=None)
                parts.append((start, example))
            else:
                todo += [((start + end) // 2, end), (start, (start + end) // 2)]
        return parts


def _locate(name: str) -> Path:
    from .benepar_parts.integrations.downloader import locate_model

    try:
        folder = Path(locate_model(str(Path(name).expanduser())))
    except LookupError:
        raise ModelError(
            f"The parser {name!r} is not 'bundled', 'chunks', a folder, or a benepar model on "
            f"this machine. Download it: python -c \"import benepar; benepar.download('{name}')\""
        ) from None
    if not ((folder / _WEIGHTS).is_file() and (folder / "config.json").is_file()):
        raise ModelError(
            f"{folder} is not an exported benepar model: a folder with config.json, {_WEIGHTS} "
            "and tokenizer files. Export a training checkpoint with benepar's export.py."
        )
    return folder


def _build(folder: Path, state: Mapping[str, torch.Tensor]) -> Any:
    from transformers import AutoConfig, AutoModel

    from .benepar_parts.nkutil import HParams
    from .benepar_parts.parse_chart import ChartParser

    config = AutoConfig.from_pretrained(folder)
    settings = config.benepar
    hparams = {"force_root_constituent": True, **settings["hparams"], "use_pretrained": False}
    vocabs = (settings[key] for key in ("tag_vocab", "label_vocab", "char_vocab"))
    parser = ChartParser(*vocabs, HParams(**hparams))
    parser.retokenizer = _retokenizer(folder)
    parser.pretrained_model = AutoModel.from_config(config)
    width = hparams["d_model"] // 2 if hparams["use_encoder"] else hparams["d_model"]
    parser.project_pretrained = torch.nn.Linear(config.hidden_size, width, bias=False)
    # Old checkpoints stored this constant buffer; every other key must match.
    parser.load_state_dict({k: v for k, v in state.items() if not k.endswith(".position_ids")})
    return parser.eval()


def _retokenizer(folder: Path) -> Any:
    """benepar finds its start and stop pieces by a method that transformers has dropped."""
    from .benepar_parts.retokenization import Retokenizer

    retokenizer = Retokenizer(str(folder), retain_start_stop=False)
    special = retokenizer.tokenizer("a", return_special_tokens_mask=True)["special_tokens_mask"]
    # T5's decoder input gains a piece in front, and GPT-2's one at the end.
    before = special.index(0) + retokenizer.is_t5
    after = special[::-1].index(0) + retokenizer.is_gpt2
    retokenizer.retain_start_stop = True
    retokenizer.start_token_idx = before - 1 if before else -1
    retokenizer.stop_token_idx = -after if after else 0
    return retokenizer
