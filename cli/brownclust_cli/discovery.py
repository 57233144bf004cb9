"""Finds commands by their file names."""

import pkgutil
from importlib import import_module
from typing import Any

import click


class Commands(click.Group):
    """Each module in `package` is a command, imported only when it is needed."""

    def __init__(self, package: str, **settings: Any) -> None:
        super().__init__(**settings)
        self._package = package

    def list_commands(self, ctx: click.Context) -> list[str]:
        return sorted(module.name for module in pkgutil.iter_modules(import_module(self._package).__path__))

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.list_commands(ctx):
            return None
        return import_module(f"{self._package}.{cmd_name}").command
