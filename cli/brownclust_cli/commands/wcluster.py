from typing import Any

import click

from brownclust_cli import options
from brownclust_cli.terminal import reporting


class _TakesPrefixes(click.Command):
    """As in wcluster, a flag may be cut short while only one starts so: `--min` for `--min-occur`."""

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        known = [option for option in self.get_params(ctx) if isinstance(option, click.Option)]
        takes_value = {flag: not option.is_flag for option in known for flag in option.opts}
        whole, is_value = [], False
        for argument in args:
            if is_value or not argument.startswith("--") or argument == "--":
                whole.append(argument)
                is_value = False
                continue
            given, equals, value = argument.partition("=")
            flags = (
                [given] if given in takes_value else [flag for flag in takes_value if flag.startswith(given)]
            )
            if len(flags) > 1:
                raise click.UsageError(f"{given} may be {' or '.join(flags)}; give more of the name.", ctx)
            flag = flags[0] if flags else given
            whole.append(flag + equals + value)
            is_value = takes_value.get(flag, False) and not equals
        return super().parse_args(ctx, whole)


@click.command("wcluster", cls=_TakesPrefixes)
@click.option("--text", metavar="FILE", required=True, help="The corpus. It may be a pipe.")
@click.option("--c", "classes", default=1000, help="Number of classes.")
@click.option("--min-occur", default=1, help="Cluster only words seen at least this often.")
@click.option("--restrict", metavar="FILE", help="Cluster only the words that occur in this text.")
@click.option("--output_dir", metavar="DIR", help="Folder for the three files.  [default: NAME-c1000-p1.out]")
@click.option("--paths", metavar="FILE", help="Write paths here instead.")
@click.option("--map", metavar="FILE", help="Write map here instead.")
@click.option("--collocs", metavar="FILE", help="Write collocs here instead.")
@click.option("--ncollocs", default=500, help="Rows in collocs.")
@click.option("--no_prune", is_flag=True, help="Continue the tree below the classes, down to single words.")
@click.option("--plen", default=1, help="Phrase length. Only 1 is supported.")
@click.option("--rand", type=int, expose_value=False, help="Has no effect, as in wcluster.")
@options.threads
@options.quiet
def command(plen: int, quiet: bool, **settings: Any) -> None:
    """Stand in for wcluster, with its flags and its files.

    \b
    Example:
      brownclust wcluster --text corpus.txt --c 50
    """
    if plen != 1:
        raise click.UsageError(
            f"--plen {plen} is not supported; join each phrase into one token, and leave it out."
        )
    from brownclust.compat.wcluster import wcluster

    with reporting(quiet) as progress:
        wcluster(progress=progress, **settings)
