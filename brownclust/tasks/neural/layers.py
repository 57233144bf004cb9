"""Layers that several networks use."""

import torch
from torch import Tensor, nn


class Dropout(nn.Module):
    """Dropout from one random byte a unit. On a CPU, PyTorch's own costs several times as much."""

    def __init__(self, share: float) -> None:
        super().__init__()
        self.dropped = round(256 * share)

    def forward(self, values: Tensor) -> Tensor:
        if not self.training or not self.dropped:
            return values
        bits = torch.empty(values.numel() // 8 + 1, dtype=torch.int64).random_(-(2**63), None)
        kept = bits.view(torch.uint8)[: values.numel()].view(values.shape).float()
        return values * kept.sub_(self.dropped - 1).clamp_(0, 1).mul_(256 / (256 - self.dropped))


class ResidualBiLstm(nn.Module):
    """Stacked BiLSTMs, from (B, T, inputs) to (B, T, 2 * hidden). Each adds its input if sizes match."""

    def __init__(self, inputs: int, hidden: int, layers: int, dropout: float) -> None:
        super().__init__()
        sizes = [inputs] + [2 * hidden] * (layers - 1)
        self.layers = nn.ModuleList(nn.LSTM(size, hidden, bidirectional=True) for size in sizes)
        self.dropout = Dropout(dropout)

    def forward(self, values: Tensor) -> Tensor:
        values = values.transpose(0, 1).contiguous()
        for layer in self.layers:
            outputs = layer(self.dropout(values))[0]
            values = outputs + values if outputs.shape == values.shape else outputs
        return self.dropout(values).transpose(0, 1)
