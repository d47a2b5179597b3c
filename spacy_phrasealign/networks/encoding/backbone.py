"""The transformer behind an encoder: where its weights come from, and how they are stored."""

import logging
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from ...devices import current_device
from ...errors import ModelError
from . import transformer
from .bert import Bert
from .fingerprint import fingerprint
from .transformer import LOCK
from .upstream import Upstream

logger = logging.getLogger("spacy_phrasealign")


class Backbone:
    """The first `depth` layers of a model. If `expected` is None, any fingerprint will do."""

    def __init__(self, name: str, depth: int | None, expected: str | None):
        self.name, self.depth, self.expected = name, depth, expected
        self.upstreams: list[Upstream] = []
        self._own: Any = None
        self._mapped: Bert | None = None
        self._explained = False

    def listen_to(self, pipes: Sequence[Any]) -> None:
        """Consider these `transformer` pipes as sources of activations."""
        known = {id(upstream.pipe): upstream for upstream in self.upstreams}
        self.upstreams = [known.get(id(pipe)) or Upstream(pipe) for pipe in pipes]
        for upstream in self.upstreams:
            # Before it has weights only its name can tell. Reuse still needs the fingerprint.
            namesake = Path(str(upstream.model.attrs["name"])).name == Path(self.name).name
            if self._matches(upstream) if upstream.is_loaded else namesake:
                upstream.request_hidden_layers()

    def model(self) -> Any:
        """The spacy-transformers model to run: ours, or an upstream pipe's if it is the same."""
        with LOCK:
            if self._own is None:
                if upstream := self.matching_upstream():
                    upstream.request_hidden_layers()
                    return upstream.model
                model = transformer.new_transformer(self.name, self.depth)
                transformer.load_pretrained(model)
                self._adopt(model)
            self._own.transformer.to(current_device())
            return self._own

    def runner(self) -> Bert | transformer.AnyTransformer:
        """On the CPU, a plain BERT runs from its file until the model itself is asked for."""
        with LOCK:
            if (
                self._own is None
                and current_device().type == "cpu"
                and not self.matching_upstream()
            ):
                if self._mapped is None and (
                    loaded := transformer.load_bert(self.name, self.depth)
                ):
                    self._expect(loaded[1])
                    self._mapped = loaded[0]
                if self._mapped is not None:
                    return self._mapped
            return transformer.runner_of(self.model())

    def to_bytes(self) -> bytes:
        """The transformer with its tokenizer, or nothing if an upstream pipe holds them."""
        return b"" if self.matching_upstream() else transformer.to_bytes(self.model())

    def from_bytes(self, data: bytes) -> None:
        if data:
            model = transformer.new_transformer(self.name, self.depth)
            transformer.from_bytes(model, data)
            self._adopt(model)

    def __getstate__(self) -> dict[str, Any]:
        # As bytes: transformers puts hooks on a model that cannot be pickled.
        own = transformer.to_bytes(self.model()) if self._own or self._mapped else b""
        return vars(self) | {"_own": own, "_mapped": None}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _own=None, _mapped=None)
        self.from_bytes(state["_own"])

    def _adopt(self, model: Any) -> None:
        self._expect(fingerprint(model.transformer, model.tokenizer, self.depth))
        self._own, self._mapped = model, None

    def _expect(self, found: str) -> None:
        if self.expected not in (None, found):
            raise ModelError(
                f"The encoder {self.name!r} has the fingerprint {found}, but the weights on top "
                f"of it were trained on {self.expected}. Use the original model (delete a "
                "changed copy from the Hugging Face cache), or train the heads on this one."
            )
        self.expected = found

    def _matches(self, upstream: Upstream) -> bool:
        comparable = self.expected is not None and upstream.is_loaded
        return comparable and upstream.fingerprint(self.depth) == self.expected

    def matching_upstream(self) -> Upstream | None:
        return next(filter(self._matches, self.upstreams), None)

    def explain_own_pass(self) -> None:
        if self._explained:
            return
        self._explained = True
        if self.upstreams:
            logger.warning(
                "The aligner runs its own copy of %s: its heads were trained on those very "
                "weights, and the pipeline's %r has others.",
                self.name,
                self.upstreams[-1].pipe.name,
            )
        else:
            logger.info("The aligner runs %s itself: no transformer pipe does.", self.name)
