"""`digitree-cli`. Each command imports what it needs when it runs, so that start-up is quick."""

import sys
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

from digitree.core.cli.output import complain
from digitree.core.errors import DigitreeError
from digitree.core.model.settings import FEATURES, GRIDS, VOTES, Settings

_Command = TypeVar("_Command", bound=Callable[..., Any])
_VOTE_HELP = "Count nearer neighbours for more, or all alike."


def _recognition_options(command: _Command) -> _Command:
    options = [
        click.option(
            "--grid",
            type=click.Choice(GRIDS),
            default=Settings.grid,
            help="Cells along each side of the normalised grid.",
        ),
        click.option(
            "--features",
            type=click.Choice(FEATURES),
            default=Settings.features,
            help="Search a small network's description of the grid, its stroke "
            "directions, its cells, or the values as the references store them.",
        ),
        click.option("-k", default=Settings.k, help="How many neighbours vote."),
        click.option(
            "-p", type=float, default=Settings.p, help="The distance's power, from 1 to inf."
        ),
    ]

    for option in reversed(options):
        command = option(command)
    return command


@click.group(context_settings={"help_option_names": ["-h", "--help"], "show_default": True})
@click.version_option(package_name="digitree", message="digitree %(version)s")
def cli() -> None:
    """Read handwritten numbers, and test k-NN on labelled digits."""


@cli.command()
@click.argument("paths", metavar="PATH...", nargs=-1, required=True)
@click.option(
    "--references",
    metavar="DATA",
    default=Settings.references,
    help="What votes, beside the taught samples: builtin, none, or a data set.",
)
@_recognition_options
@click.option("--vote", type=click.Choice(VOTES), default=Settings.vote, help=_VOTE_HELP)
@click.option("--json", "as_json", is_flag=True, help="Print one JSON object a page.")
@click.option("--output", metavar="FILE", type=Path, help="Also write it all to one .xlsx or .csv.")
def read(paths: tuple[str, ...], as_json: bool, output: Path | None, **choices: Any) -> int:
    """Print what each picture, PDF or folder says, one page a line."""
    from digitree.core.cli.reading import read_files

    return read_files(paths, Settings(**choices), as_json, output)


@cli.command("evaluate")
@click.argument("data")
@click.option("--train", metavar="DATA", help="Take the references from here.")
@click.option("--split", type=float, help="Take this share of DATA as the references.")
@click.option("--by-writer", is_flag=True, help="Split the writers, not the samples.")
@click.option("--skip", type=float, help="Test only on what a split of this share would leave.")
@click.option("--seed", default=0, help="Shuffle the split with this seed.")
@click.option(
    "--label-column",
    metavar="COLUMN",
    help="A table's labels: a name, a number from 1, first or last.",
)
@_recognition_options
@click.option(
    "--vote",
    type=click.Choice(VOTES),
    show_default="majority for raw, else distance",
    help=_VOTE_HELP,
)
@click.option("--rescale", is_flag=True, help="Crop and scale DATA to the size of raw references.")
@click.option(
    "--search",
    metavar="NAMES",
    default="kdtree",
    help="Any of kdtree,textbook,brute,sklearn, side by side.",
)
@click.option(
    "--split-rule",
    type=click.Choice(["variance", "cycle"]),
    default="variance",
    help="How the textbook tree picks its axes.",
)
@click.option("--sweep", metavar="K", default=0, help="Also score every k from 1 to K.")
@click.option("--csv", "csv_path", metavar="FILE", help="Save each sample's answers as CSV.")
@click.option("--json", "as_json", is_flag=True, help="Print the results as JSON.")
def evaluate_command(as_json: bool, csv_path: str | None, **choices: Any) -> int:
    """Report accuracy, confusion, nodes visited and time on labelled samples.

    DATA is a folder, zip, MNIST IDX, optdigits, table, .npz or .digitree file, or the name
    sklearn-digits or builtin-mnist. It is tested against the built-in references, unless it holds
    a train and a test folder or you give --train or --split.
    """
    from digitree.core.cli.evaluating import print_evaluation
    from digitree.core.evaluation import Experiment

    return print_evaluation(Experiment(**choices), as_json, csv_path)


def main(arguments: list[str] | None = None) -> int:
    """Run a command and return its exit status. Bad input gets one line on stderr."""
    if reconfigure := getattr(sys.stdout, "reconfigure", None):
        reconfigure(errors="backslashreplace")
    try:
        # Pillow warns of large pictures and odd metadata, and NumPy of old files, which all read.
        with warnings.catch_warnings(action=None if sys.warnoptions else "ignore"):
            return int(cli.main(arguments, "digitree-cli", standalone_mode=False))
    except click.exceptions.NoArgsIsHelpError as error:
        error.show()
        return error.exit_code
    except click.ClickException as error:
        complain(error.format_message())
        return error.exit_code
    except click.Abort:
        return 130
    except MemoryError:
        complain("ran out of memory")
    except (DigitreeError, OSError) as error:
        complain(error)
    return 1
