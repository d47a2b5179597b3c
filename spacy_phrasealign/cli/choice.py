"""The options that choose an aligner, and the pipeline that they describe."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer

from ..text.blocks import Block
from .options import Checking

if TYPE_CHECKING:
    from ..alignment import Alignment
    from ..pipeline.base import Aligner

_option = partial(typer.Option, rich_help_panel="Aligner")
_PARSING_PIPELINE = "en_core_web_sm"
_LANGUAGE_HELP = (
    "A spaCy language code. Default: en, or the --model's. Any other implies --preset multilingual."
)


@dataclass(frozen=True)
class Choice:
    aligner: Annotated[
        Literal["phrase", "joint"] | None,
        _option(help=f"Default: phrase. Without --model, joint parses with {_PARSING_PIPELINE}."),
    ] = None
    preset: Annotated[
        str | None, _option(help="'default', 'fast', 'multilingual' or 'pooled'.")
    ] = None
    parser: Annotated[
        str | None, _option(help="'bundled', 'chunks', or a benepar model's name or folder.")
    ] = None
    model: Annotated[
        str | None, _option(help="A spaCy pipeline, by name or folder, such as one you trained.")
    ] = None
    no_arcs: Annotated[
        bool, _option("--no-arcs", help="For joint: phrases only, which needs no parse.")
    ] = False
    threshold: Annotated[
        float | None, _option(min=0, max=1, help="The lowest score worth aligning.")
    ] = None
    gpu_id: Annotated[int, _option(help="The GPU to use, or -1 for the CPU.")] = -1
    # A run's journal keeps the repr, so these are in it only where they are set.
    source_lang: Annotated[str | None, _option(help=_LANGUAGE_HELP)] = field(
        default=None, repr=False
    )
    target_lang: Annotated[str | None, _option(help="Likewise.")] = field(default=None, repr=False)
    int8: Annotated[
        bool, _option("--int8", help="A quicker, rounded encoder. It needs the int8 extra.")
    ] = field(default=False, repr=False)

    @property
    def languages(self) -> tuple[str | None, str | None]:
        """None is the pipeline's."""
        source, target = (
            code and _spacy_code(code) for code in (self.source_lang, self.target_lang)
        )
        return source or None, target or None

    @property
    def settings(self) -> str:
        return f"{self}{f' languages={self.languages}' * any(self.languages)}{' int8' * self.int8}"

    def align(
        self,
        texts: Sequence[str],
        checking: Checking,
        blocks: Sequence[Sequence[Block]] = ((), ()),
        aligner: "Aligner | None" = None,
    ) -> "Alignment":
        """`blocks`: each text's, where its reader knew them. `aligner`: if it is loaded."""
        from ..pipeline.batches import structured, texts_in

        aligner = aligner or self.load(checking.checker)
        sides = zip(texts_in(self.languages, texts, aligner.nlp), blocks, strict=True)
        pair = (structured(aligner, *side) for side in sides)
        return aligner.align(*pair, threshold=self.threshold, annotate=False, check=checking.check)

    def load(self, checker: str | None = None) -> "Aligner":
        """The pipeline's aligner. A pipeline that has none of that kind gets one."""
        import spacy

        from ..devices import use_gpu
        from ..networks.encoding.checker import Checker
        from ..pipeline.base import Aligner
        from ..text.limits import MAX_CHARACTERS, keep_rules_whole

        config = self._config()
        use_gpu(self.gpu_id)
        name = self.model
        if name is None and self.aligner == "joint" and not self.no_arcs:
            name = _PARSING_PIPELINE
            if not spacy.util.is_package(name):
                raise typer.BadParameter(
                    f"joint needs a dependency parse. Run `spacy download {name}`, name another "
                    "pipeline with --model, or give --no-arcs.",
                    param_hint="--aligner",
                )
        nlp = spacy.blank("en") if name is None else spacy.load(name)
        nlp.max_length = max(nlp.max_length, MAX_CHARACTERS)
        keep_rules_whole(nlp)
        factory = f"{self.aligner or 'phrase'}_aligner"
        found = [
            pipe
            for own, pipe in nlp.pipeline
            if isinstance(pipe, Aligner)
            and (self.aligner is None or nlp.get_pipe_meta(own).factory == factory)
        ]
        if found and config:
            raise typer.BadParameter(
                "it has its own aligner, so leave out --preset, --parser and --no-arcs.",
                param_hint="--model",
            )
        foreign = {own or nlp.lang for own in self.languages} != {"en"}
        if foreign and self.aligner != "joint":
            config.setdefault("preset", "multilingual")
        aligner = found[0] if found else nlp.add_pipe(factory, config=config)
        assert isinstance(aligner, Aligner)
        if {*self.languages} - {None, nlp.lang} and foreign and not aligner.analyzer.multilingual:
            raise typer.BadParameter(
                "this aligner knows only English. Use --preset multilingual.",
                param_hint="--source-lang and --target-lang",
            )
        for encoder in aligner.analyzer.encoders if self.int8 else ():
            encoder.int8 = True
        if checker not in (None, aligner.checker.name):  # a saved copy of that one is kept
            aligner.checker = Checker(checker)
        return aligner

    def _config(self) -> dict[str, Any]:
        from ..weights.presets import PRESETS

        if self.preset not in (None, *PRESETS):
            raise typer.BadParameter(f"choose from {list(PRESETS)}.", param_hint="--preset")
        if self.aligner == "joint" and self.preset not in (None, "default"):
            raise typer.BadParameter("joint has only the default.", param_hint="--preset")
        if self.aligner != "joint" and self.no_arcs:
            raise typer.BadParameter("it needs --aligner joint.", param_hint="--no-arcs")
        config: dict[str, Any] = {"parser": self.parser} if self.parser else {}
        if self.preset and self.aligner != "joint":
            config["preset"] = self.preset
        return config | ({"arcs": False} if self.no_arcs else {})


def _spacy_code(code: str) -> str:
    from spacy.util import get_lang_class

    try:
        return str(get_lang_class(code.strip().lower().replace("_", "-").split("-")[0]).lang)
    except ImportError as error:
        raise typer.BadParameter(
            f"spaCy has no language {code!r}. Give a code such as de or zh, or xx for any other.",
            param_hint="--source-lang and --target-lang",
        ) from error
