"""Implements the whorl-plot command, which draws a summary page, one figure or a movie."""

import argparse
import sys
import warnings
from collections.abc import Sequence
from pathlib import Path

from whorl.errors import WhorlError
from whorl.plot.movie import MovieOptions, write_movie
from whorl.plot.options import parse
from whorl.plot.page import draw_content, subjects_of
from whorl.plot.panel import Content
from whorl.plot.paper import draw_panel, save_panel
from whorl.plot.reference import Reference, ReferenceSpectrum, read_any_reference
from whorl.run import load


def main(argv: Sequence[str] | None = None) -> int:
    try:
        arguments = parse(sys.argv[1:] if argv is None else argv)
        with warnings.catch_warnings():
            warnings.showwarning = lambda text, *_, **__: _complain(f"warning: {text}")
            print(_movie(arguments) if arguments.movie else _figure(arguments))
    except (WhorlError, ValueError, OSError) as error:
        _complain(str(error))
        return 1 if isinstance(error, OSError) else 2
    except KeyboardInterrupt:
        _complain("interrupted")
        return 130
    return 0


def _complain(text: str) -> None:
    print(f"whorl-plot: {text}", file=sys.stderr)


def _figure(arguments: argparse.Namespace) -> str:
    """Saves the page or one panel, and returns the line that says so."""
    runs = [load(path) for path in arguments.runs]
    references = [_reference(*words) for words in arguments.reference]
    layer = {"particles": arguments.particles, "thickness": arguments.thickness}
    if arguments.panel is None:
        options = arguments.field, arguments.slope, arguments.model, arguments.limits
        output = _output(arguments, "summary.png")
        content = Content(subjects_of(runs, arguments.window), references, *options, **layer)
        draw_content(content).savefig(output)
        return f"the page is {output}"

    chosen = {
        key: getattr(arguments, key) for key in ("size", "field", "column", "limits", "model")
    }
    figure = draw_panel(
        runs,
        arguments.panel,
        window=arguments.window,
        slopes=arguments.slope,
        references=references,
        **chosen,
        **layer,
    )
    output = _output(arguments, f"{arguments.panel}.pdf")
    save_panel(figure, output)
    return f"the figure is {output} ({figure.get_label()})"


def _output(arguments: argparse.Namespace, default_name: str) -> Path:
    path: Path = arguments.output or (arguments.runs[0] if len(arguments.runs) == 1 else Path())
    if path.is_dir():
        return path / default_name
    return path if path.suffix else path.with_suffix(Path(default_name).suffix)


def _movie(arguments: argparse.Namespace) -> str:
    (subject,) = subjects_of([load(arguments.runs[0])], None)
    keys = "field", "limits", "during", "fps", "size", "particles", "thickness"
    chosen = {key: getattr(arguments, key) for key in keys}
    options = MovieOptions(**{key: value for key, value in chosen.items() if value is not None})
    count = write_movie(subject, arguments.movie, options)
    return f"the movie is {arguments.movie} ({count} frame{'s' * (count != 1)})"


def _reference(path: str, *words: str) -> Reference | ReferenceSpectrum:
    choices = {}
    for word in words:
        name, equals, column = word.partition("=")
        if not equals:
            raise ValueError(f"{word} is not NAME=COLUMN; name the runs before --reference")
        choices[name] = column
    return read_any_reference(Path(path), choices)
