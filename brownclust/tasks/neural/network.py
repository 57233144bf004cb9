"""The base of every network: how it is built from JSON, and stored with safetensors."""

from dataclasses import asdict
from typing import Any, ClassVar, Self

import numpy as np
import safetensors.torch
import torch
from torch import nn

from brownclust.classes.clustering import Clustering
from brownclust.tasks.protocol import Stored
from brownclust.tasks.settings import declared

Inventory = dict[str, Any]
"""What the training set decides about a network's shape, such as its vocabularies and tags, as JSON."""


class Network(nn.Module):
    Settings: ClassVar[type[Any]]

    def __init__(self, settings: Any, inventory: Inventory, clusters: Clustering | None) -> None:
        super().__init__()
        self.settings, self.inventory = settings, inventory

    def store(self) -> Stored:
        """Weights go at half precision. The names of the user's files are left out."""
        rules = declared(self.Settings)
        settings = {name: value for name, value in asdict(self.settings).items() if not rules[name].path}
        weights = safetensors.torch.save({name: tensor.half() for name, tensor in self.state_dict().items()})
        meta = {"settings": settings, "inventory": self.inventory}
        return Stored(meta, {"safetensors": np.frombuffer(weights, np.uint8)})

    @classmethod
    def restore(cls, stored: Stored, clusters: Clustering | None) -> Self:
        with torch.random.fork_rng(devices=[]):
            network = cls(cls.Settings(**stored.meta["settings"]), stored.meta["inventory"], clusters)
        network.load_state_dict(safetensors.torch.load(stored.arrays["safetensors"].tobytes()))
        return network.eval()
