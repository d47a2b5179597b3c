"""What `file`, `mine` and `project` share: their options for input and running, and the run."""

import re
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, Protocol

import typer
from typer.core import TyperCommand

from ..errors import OutputError, PhraseAlignError
from ..files import is_unfinished
from ..formats.pairs.layout import Hints
from ..formats.pairs.reader import PairFile, Row
from ..render.plain import one_line
from .choice import Choice
from .options import Checking, check_output, say

if TYPE_CHECKING:
    from ..bulk.journal import Journal
    from ..bulk.outputs import Output
    from ..bulk.work import Result, Task

_input = partial(typer.Option, rich_help_panel="Input (found out, unless it is ambiguous)")
_running = partial(typer.Option, rich_help_panel="Running")
_ADDRESS = re.compile(r"auto|local|.+:\d+")
_SPACY_CODES = {"no": "nb", "iw": "he", "in": "id"}

Pairs = Annotated[
    Path,
    typer.Argument(
        help="TSV, CSV, JSONL, .po, XLIFF or `source ||| target` lines; - is standard input."
    ),
]
Targets = Annotated[
    Path | None, typer.Argument(help="For two parallel files: the one with the targets.")
]


class CommandWithRay(TyperCommand):
    """Typer has no option whose value may be left out."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        bare = [
            arg == "--ray" and not _ADDRESS.fullmatch(following)
            for arg, following in zip(args, [*args[1:], ""], strict=False)
        ]
        return super().parse_args(
            ctx, ["--ray=local" if b else a for a, b in zip(args, bare, strict=True)]
        )


@dataclass(frozen=True)
class Reading:
    format: Annotated[
        Literal["tsv", "csv", "jsonl", "bars", "po", "xliff"] | None, _input(help="bars is |||.")
    ] = None
    delimiter: Annotated[str | None, _input(help="What separates cells; 'tab' for a tab.")] = None
    header: Annotated[bool | None, _input(help="Whether the first row names the columns.")] = None
    skip_lines: Annotated[int, _input(min=0, help="Lines to leave out at the top.")] = 0
    quotes: Annotated[
        bool | None, _input(help="Whether quotes around a cell are no part of it.")
    ] = None
    source_column: Annotated[str | None, _input(help="A name, or a number from 1.")] = None
    target_column: Annotated[str | None, _input(help="A name, or a number from 1.")] = None
    encoding: Annotated[str | None, _input(help="Such as mac-roman.")] = None
    tokenized: Annotated[bool, _input("--tokenized", help="Split tokens at spaces only.")] = False

    def open(self, pairs: Path, targets: Path | None, keep_empty: bool) -> PairFile:
        columns = None
        if self.source_column and self.target_column:
            columns = self.source_column, self.target_column
        elif self.source_column or self.target_column:
            raise typer.BadParameter("give both --source-column and --target-column.")
        delimiter = "\t" if self.delimiter in ("tab", "\\t") else self.delimiter
        hints = Hints(self.format, delimiter, self.header, self.quotes, columns, self.encoding)
        hints = hints._replace(keep_empty=keep_empty, skip_lines=self.skip_lines)
        return PairFile(pairs, targets, hints)


@dataclass(frozen=True)
class Running:
    force: Annotated[bool, _running("--force", help="Overwrite the output.")] = False
    resume: Annotated[bool, _running("--resume", help="Finish a run that was cut off.")] = False
    ray: Annotated[
        str | None,
        _running(metavar="[ADDRESS]", help="Run on Ray: on this machine, or on that cluster."),
    ] = None
    workers: Annotated[
        int | None,
        _running(min=1, help="Ray workers. Default: one a core, or with --gpu-id one a GPU."),
    ] = None

    def has_work(self, path: Path | None, *inputs: Path | None) -> bool:
        """Refuses an output that these options do not allow."""
        if path is None and self.resume:
            raise typer.BadParameter("it needs a file: give --output.", param_hint="--resume")
        if self.workers and not self.ray:
            raise typer.BadParameter("it needs --ray.", param_hint="--workers")
        if is_unfinished(path) and not (self.force or self.resume):
            raise OutputError(
                f"{path} is unfinished. Give --resume to go on, or --force to start again."
            )
        check_output(path, self.force or self.resume, *inputs)
        if self.resume and not (self.force or is_unfinished(path)) and path and path.exists():
            say(f"{path} has no unfinished run, and was left as it is.")
            return False
        return True


class Rows(Protocol):
    name: str

    def __iter__(self) -> Iterator[Row]: ...

    def progress(self, done: int, all_read: bool) -> tuple[int, int | None]: ...


def run_file(
    paths: tuple[Path, Path | None],
    path: Path | None,
    make_output: Callable[[PairFile], "Output"],
    choice: Choice,
    reading: Reading,
    running: Running,
    checking: Checking,
    keep_empty: bool = False,
) -> None:
    """Write to `path`, or to standard output. Exits with 1 at the end if any row was bad."""
    if not running.has_work(path, *paths):
        return
    source = reading.open(*paths, keep_empty)
    choice = _with_languages_of(source, choice)

    from ..bulk.work import Task

    output = make_output(source)
    task = Task(output, choice.threshold, reading.tokenized, checking.check, choice.languages)
    rows, bad = run_task(source, path, task, choice, running, checking)
    if path is not None:
        say(f"Aligned {rows - bad:,} pair(s): {path}")
    if bad:
        say(f"{bad:,} bad row(s) were left out.")
        raise typer.Exit(1)


def _with_languages_of(source: PairFile, choice: Choice) -> Choice:
    """Those that a catalog names, where no option does."""
    from spacy.util import get_lang_class

    def known(tag: str) -> str | None:
        code = re.split("[-_@. ]", tag.lower())[0]
        try:
            return get_lang_class(_SPACY_CODES.get(code, code)).lang if code else None
        except ImportError:
            return "xx"

    if not any(source.languages):
        return choice
    source_lang, target_lang = map(known, source.languages)
    if {source_lang, target_lang} <= {None, "en"} and choice.model is None:
        return choice
    return replace(
        choice,
        source_lang=choice.source_lang or source_lang,
        target_lang=choice.target_lang or target_lang,
    )


def run_task(
    source: Rows,
    path: Path | None,
    task: "Task",
    choice: Choice,
    running: Running,
    checking: Checking,
) -> tuple[int, int]:
    """How many rows there were, and how many of them bad."""
    from ..bulk.journal import Journal
    from ..bulk.on_ray import run_on_ray
    from ..bulk.work import row_batches

    on_cpu = replace(choice, gpu_id=-1)
    # With Ray the workers compute, but wrong options are best found before they start.
    aligner = (on_cpu if running.ray else choice).load(checking.checker)

    def results(rows: Iterable[Row], done: int) -> Iterator[list["Result"]]:
        if running.ray is None:
            batches = (task.run(aligner, batch) for batch in row_batches(rows))
            return _reported(batches, source, done, all_read=False)
        on_gpus = choice.gpu_id >= 0  # Ray shows each worker its own as the first
        load = partial(replace(choice, gpu_id=0 if on_gpus else -1).load, checking.checker)
        folder = path.parent if path else Path()
        sharded = run_on_ray(load, task, rows, running.ray, folder, running.workers, on_gpus)
        return _reported(sharded, source, done, all_read=True)

    if path is None:
        return _to_standard_output(task.output, results(source, 0))
    settings = f"{on_cpu.settings} {task.output.settings} tokenized={task.tokenized}"
    journal = Journal(path, task.output, f"{settings} {checking}" if task.check else settings)
    return _to_file(journal, source, results, running.resume and is_unfinished(path))


def _to_standard_output(output: "Output", batches: Iterator[list["Result"]]) -> tuple[int, int]:
    rows, bad, stream = 0, 0, sys.stdout.buffer
    with redirect_stdout(sys.stderr):  # Ray prints its notices, which are no part of the output
        stream.write(output.header())
        for batch in batches:
            stream.write(b"".join(result.data for result in batch))
            stream.flush()
            rows, bad = rows + len(batch), bad + sum(bool(result.problem) for result in batch)
    return rows, bad


def _to_file(
    journal: "Journal",
    source: Rows,
    results: Callable[[Iterable[Row], int], Iterator[list["Result"]]],
    resume: bool,
) -> tuple[int, int]:
    try:
        with journal.locked():
            if resume:
                journal.load()
            batches = results(journal.remaining(source), journal.state["rows"])
            first = next(batches, [])  # a model that fails to load must not cost the old output
            with journal.appending():
                for batch in chain([first], batches):
                    journal.append(b"".join(result.data for result in batch), batch)
    except OSError as error:
        if isinstance(error, PhraseAlignError):
            raise
        raise OutputError(
            f"Cannot write {journal.path}: {error.strerror or error}. What is done is kept: put "
            "that right, and run the same command with --resume."
        ) from error
    return journal.state["rows"], journal.state["bad_rows"]


def _reported(
    batches: Iterator[list["Result"]], source: Rows, done: int, all_read: bool
) -> Iterator[list["Result"]]:
    """Pass batches on, with a progress bar on a terminal and a line for each bad row."""
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
    hidden = not console.is_terminal
    with Progress(
        console=console, transient=True, disable=hidden, redirect_stdout=False
    ) as progress:
        bar = progress.add_task(f"{done:,} pairs", total=None)
        for batch in batches:
            for result in (result for result in batch if result.problem):
                where = f"{source.name}, line {result.line}"
                console.print(one_line(f"{where}: {result.problem.rstrip('.')}."))
            yield batch
            done += len(batch)
            completed, total = source.progress(done, all_read)
            progress.update(bar, description=f"{done:,} pairs", completed=completed, total=total)
