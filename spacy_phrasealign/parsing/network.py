"""benepar's ChartParser, fed with word vectors instead of running its own encoder."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ..batching import batches_by_size
from ..devices import batch_scale, to_host
from ..tree import Bracket
from .cky import best_brackets

_BATCH_WORDS = 1024


class ParserNetwork(nn.Module):
    """Scores every span of a sentence for every label. Label 0 is "no constituent"."""

    def __init__(self, labels: Sequence[str], input_width: int, hparams: Mapping[str, Any]):
        from .benepar_parts.nkutil import HParams
        from .benepar_parts.parse_chart import ChartParser

        super().__init__()
        self.labels = list(labels)
        self.config = {"labels": self.labels, "input_width": input_width, "hparams": dict(hparams)}
        fixed = {"use_chars_lstm": False, "use_pretrained": False, "use_encoder": True}
        self.chart_parser = ChartParser(
            tag_vocab=None,
            label_vocab={label: index for index, label in enumerate(labels)},
            char_vocab=None,
            hparams=HParams(**hparams, **fixed, predict_tags=False, force_root_constituent=True),
        )
        self.chart_parser.project_pretrained = nn.Linear(
            input_width, hparams["d_model"] // 2, bias=False
        )

    def annotate(self, sentences: Sequence[torch.Tensor]) -> torch.Tensor:
        """Contextual vectors (sentences, start + words + stop, d_model)."""
        parser = self.chart_parser
        lengths = [len(sentence) for sentence in sentences]
        words = parser.project_pretrained(torch.cat(list(sentences)).flatten(1).float())
        # Zero vectors mark the start and the stop, so word vectors are all that it needs.
        content = nn.functional.pad(pad_sequence(list(words.split(lengths)), True), (0, 0, 1, 1))
        mask = torch.arange(content.shape[1]) < torch.tensor(lengths)[:, None] + 2
        timed = parser.add_timing(parser.morpho_emb_dropout(content))
        annotations = parser.encoder(timed, mask.to(content.device))
        return torch.cat([annotations[..., 0::2], annotations[..., 1::2]], -1)

    def score_spans(self, annotations: torch.Tensor) -> torch.Tensor:
        """Scores (sentences, spans, labels but the first), spans in `np.triu_indices` order.

        This is ChartParser.forward with the first linear layer applied to the fenceposts
        rather than to all their differences, and with no work below the diagonal.
        """
        half = annotations.shape[-1] // 2
        posts = torch.cat([annotations[:, :-1, :half], annotations[:, 1:, half:]], -1)
        linear, rest = self.chart_parser.f_label[0], self.chart_parser.f_label[1:]
        posts = posts @ linear.weight.T
        n = posts.shape[1] - 1
        first, last = torch.triu_indices(n, n, device=posts.device)
        return rest((posts + linear.bias).index_select(1, last + 1) - posts.index_select(1, first))

    def best_labels(self, sentences: Sequence[torch.Tensor]) -> torch.Tensor:
        """(2, sentences, spans): the gain of each span's best label, and that label."""
        gains, label_ids = self.score_spans(self.annotate(sentences)).max(-1)
        return torch.stack([gains, label_ids + 1.0])

    @torch.no_grad()
    def parse(self, sentences: Sequence[torch.Tensor]) -> list[list[Bracket]]:
        """The brackets of each sentence, from its word vectors (words, layers, width)."""
        result: list[list[Bracket]] = [[] for _ in sentences]
        budget = _BATCH_WORDS * batch_scale(sentences[0].device) if sentences else 0
        batches = list(batches_by_size([len(sentence) for sentence in sentences], budget))
        best = to_host([self.best_labels([sentences[i] for i in batch]) for batch in batches])
        for batch, spans in zip(batches, best, strict=True):
            n = len(sentences[batch[-1]])
            charts = np.zeros((2, len(batch), n, n), dtype=np.float32)
            charts[:, :, *np.triu_indices(n)] = spans
            for row, index in enumerate(batch):
                gain, label = charts[:, row, : len(sentences[index]), : len(sentences[index])]
                result[index] = best_brackets(gain, label.astype(np.int64), self.labels)
        return result
