"""Layers over a grid of (source item, target item) cells that treat both texts alike.

A grid is (batch, rows, columns, channels). Its channels come in two halves, and the
weights are tied so that swapping the texts transposes the grid and swaps the halves.
The sum of the halves is then the same in both directions, from a single pass.

A grid is only ever read through layer normalisation, which ignores a cell's mean. So what
writes to it has centred weights, and normalising is a mere scaling, several times as quick.
"""

import torch
from torch import nn
from torch.nn import functional


def _with_mirror(weight: torch.Tensor, mirrored: torch.Tensor) -> torch.Tensor:
    """Weights for both halves of the output, from those for the first half."""
    return torch.cat([weight, mirrored.roll(weight.shape[1] // 2, 1)])


def _centred(values: torch.Tensor, dim: int) -> torch.Tensor:
    return values - values.mean(dim, keepdim=True)


def _unit_scale(grid: torch.Tensor) -> torch.Tensor:
    """For each cell, the factor that gives its channels a variance of 1."""
    lengths = torch.linalg.vector_norm(grid, dim=-1, keepdim=True)
    return (lengths.square() / grid.shape[-1] + 1e-5).rsqrt()


class GridInput(nn.Module):
    """Starts a grid from features of the cells, and of the rows and columns."""

    def __init__(self, shared: int, sided: int, item: int, channels: int):
        super().__init__()
        self.shared = nn.Linear(shared, channels // 2)
        self.sided = nn.Linear(2 * sided, channels // 2, bias=False)
        self.item = nn.Linear(item, channels, bias=False)

    def forward(
        self,
        shared: torch.Tensor,
        sided: tuple[torch.Tensor, torch.Tensor],
        items: tuple[torch.Tensor, torch.Tensor],
    ) -> torch.Tensor:
        """`shared` features are symmetric; `sided` ones are seen from the source, the target."""
        sided_weight = _with_mirror(self.sided.weight, self.sided.weight)
        weight = torch.cat([self.shared.weight.repeat(2, 1), sided_weight], 1)
        cells = functional.linear(torch.cat([shared, *sided], -1), _centred(weight, 0))
        rows = _centred(self.item(items[0]) + self.shared.bias.repeat(2), -1)
        columns = _centred(self.item(items[1]), -1).roll(len(self.shared.bias), -1)
        return cells.add_(rows[:, :, None]).add_(columns[:, None])


class GridBlock(nn.Module):
    """A residual convolution in which a cell also sees its strongest rivals."""

    def __init__(self, channels: int, kernel: int, dilation: int = 1):
        super().__init__()
        self.conv = nn.Conv2d(channels, channels // 2, kernel, dilation=dilation, padding="same")
        self.rivals = nn.Linear(channels, channels, bias=False)
        self.out = nn.Linear(channels, channels // 2, bias=False)
        self.padding = dilation * (kernel // 2)

    def forward(self, grid: torch.Tensor, mask: torch.Tensor) -> torch.Tensor:
        channels = grid.shape[-1]
        # Zeros outside the mask act like the convolution's own padding, and cannot win a
        # maximum, so a pair's result does not depend on the rest of its batch.
        x = (grid * (_unit_scale(grid) * mask)).relu_()
        hidden = self._convolved(x)
        rows = self.rivals(_maximum(x, 2))
        columns = self.rivals(_maximum(x, 1).roll(channels // 2, -1)).roll(channels // 2, -1)
        hidden = hidden.add_(rows).add_(columns).relu_()
        weight = _centred(_with_mirror(self.out.weight, self.out.weight), 0)
        return functional.linear(hidden, weight).add_(grid)

    def _convolved(self, x: torch.Tensor) -> torch.Tensor:
        assert self.conv.bias is not None
        kernel = _with_mirror(self.conv.weight, self.conv.weight.transpose(2, 3))
        if not self.padding:  # oneDNN would compile, and keep, a convolution for every shape
            return functional.linear(x, kernel.flatten(1), self.conv.bias.repeat(2))
        return functional.conv2d(
            x.permute(0, 3, 1, 2),
            kernel.contiguous(memory_format=torch.channels_last),
            self.conv.bias.repeat(2),
            padding=self.padding,
            dilation=self.conv.dilation,
        ).permute(0, 2, 3, 1)


class GridOutput(nn.Module):
    def __init__(self, channels: int, outputs: int):
        super().__init__()
        self.out = nn.Linear(channels // 2, outputs)

    def forward(self, grid: torch.Tensor) -> torch.Tensor:
        unscaled = functional.linear(grid, self.out.weight.repeat(1, 2))
        return unscaled * _unit_scale(grid) + self.out.bias


def _maximum(grid: torch.Tensor, dim: int) -> torch.Tensor:
    if not grid.requires_grad:
        return grid.amax(dim, keepdim=True)
    # Pooling has much the cheapest gradient.
    window = (grid.shape[1], 1) if dim == 1 else (1, grid.shape[2])
    return functional.max_pool2d(grid.permute(0, 3, 1, 2), window).permute(0, 2, 3, 1)
