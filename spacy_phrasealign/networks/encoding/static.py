"""The vectors in a spaCy vocab, in the place of a transformer's."""

import numpy as np
import torch
from spacy.tokens import Doc
from thinc.api import to_numpy

from ...devices import current_device
from ...errors import ModelError
from ...text.words import Words
from .backbone import Backbone
from .encoder import Encoder


class _NoBackbone(Backbone):
    """The vocab stores the vectors."""

    def to_bytes(self) -> bytes:
        return b""


class StaticEncoder(Encoder):
    """An unknown word gets zeros."""

    def __init__(self) -> None:
        super().__init__("vocab", [0])
        self.backbone = _NoBackbone("vocab", 0, "static")

    def _at_hand(self, doc: Doc, words: Words) -> torch.Tensor:
        vocab = doc.vocab
        if not vocab.vectors_length:
            raise ModelError(
                "The pipeline has no word vectors. Load one that has, such as "
                "en_core_web_md, or make one with `spacy init vectors en VECTORS FOLDER`."
            )
        keys = [form if vocab.has_vector(form) else form.lower() for form in words.forms]
        rows = np.array([to_numpy(vocab.get_vector(key)) for key in keys], np.float32)
        return torch.from_numpy(rows.reshape(-1, 1, vocab.vectors_length)).to(current_device())
