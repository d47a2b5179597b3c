"""benepar's ChartParser, fed with word vectors instead of running its own encoder."""

from collections.abc import Mapping, Sequence
from importlib import import_module
from typing import Any

import numpy as np
import torch
from torch import nn
from torch.nn.utils.rnn import pad_sequence

from ...devices import Linear, batch_scale, batches_by_size, to_host
from ...text.tree import Bracket
from ...threads import each_batch
from .cky import best_brackets

_BATCH_WORDS = 512


def _chart_parser_layers(labels: int, input_width: int, hparams: Mapping[str, Any]) -> Any:
    """As `ChartParser` builds and names them. Its own module imports NLTK, which takes seconds."""
    parts: Any = import_module(".benepar_parts.partitioned_transformer", __package__)
    width, hidden = hparams["d_model"], hparams["d_label_hidden"]
    layer = parts.PartitionedTransformerEncoderLayer(
        width,
        n_head=hparams["num_heads"],
        d_qkv=hparams["d_kv"],
        d_ff=hparams["d_ff"],
        ff_dropout=hparams["relu_dropout"],
        residual_dropout=hparams["residual_dropout"],
        attention_dropout=hparams["attention_dropout"],
    )
    for part in (*layer.linear1.children(), *layer.linear2.children()):
        part.__class__ = Linear
    layers = nn.ModuleDict()
    layers["project_pretrained"] = Linear(input_width, width // 2, bias=False)
    layers["morpho_emb_dropout"] = parts.FeatureDropout(hparams["morpho_emb_dropout"])
    layers["add_timing"] = parts.ConcatPositionalEncoding(width, hparams["encoder_max_len"])
    layers["encoder"] = parts.PartitionedTransformerEncoder(layer, hparams["num_layers"])
    layers["f_label"] = nn.Sequential(
        nn.Linear(width, hidden), nn.LayerNorm(hidden), nn.ReLU(), Linear(hidden, labels - 1)
    )
    return layers


class ParserNetwork(nn.Module):
    """Scores every span of a sentence for every label. Label 0 is "no constituent"."""

    def __init__(self, labels: Sequence[str], input_width: int, hparams: Mapping[str, Any]):
        super().__init__()
        self.labels = list(labels)
        self.config = {"labels": self.labels, "input_width": input_width, "hparams": dict(hparams)}
        self.chart_parser = _chart_parser_layers(len(labels), input_width, hparams)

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
        ends = (posts + linear.bias).index_select(1, last + 1)
        return rest(ends.sub_(posts.index_select(1, first)))

    def best_labels(self, sentences: Sequence[torch.Tensor]) -> torch.Tensor:
        """(2, sentences, spans): the gain of each span's best label, and that label."""
        gains, label_ids = self.score_spans(self.annotate(sentences)).max(-1)
        return torch.stack([gains, label_ids + 1.0])

    @torch.no_grad()
    def parse(self, sentences: Sequence[torch.Tensor]) -> list[list[Bracket]]:
        """The brackets of each sentence, from its word vectors (words, layers, width)."""
        result: list[list[Bracket]] = [[] for _ in sentences]
        device = self.chart_parser.project_pretrained.weight.device
        sizes = [len(sentence) for sentence in sentences]
        batches = list(batches_by_size(sizes, _BATCH_WORDS * batch_scale(device)))
        grouped = [[sentences[i] for i in batch] for batch in batches]
        best = to_host(each_batch(self.best_labels, grouped, side_by_side=device.type == "cpu"))
        for batch, spans in zip(batches, best, strict=True):
            n = len(sentences[batch[-1]])
            charts = np.zeros((2, len(batch), n, n), dtype=np.float32)
            charts[:, :, *np.triu_indices(n)] = spans
            for row, index in enumerate(batch):
                gain, label = charts[:, row, : len(sentences[index]), : len(sentences[index])]
                result[index] = best_brackets(gain, label.astype(np.int64), self.labels)
        return result
