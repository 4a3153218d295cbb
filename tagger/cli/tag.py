"""`tagger tag`."""

import os
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from tagger.cli import console, options
from tagger.errors import TaggerError, printable
from tagger.runtime.files import PathLike

if TYPE_CHECKING:
    from tagger.pipeline.job import Job

_SECONDS_PER_BYTE = 2e-4  # Uncompiled, at the least.
_FILES_WEIGHED = 1000


@click.command()
@click.argument("files", nargs=-1, type=options.PATH)
@options.model
@options.reading
@options.text
@click.option(
    "--to",
    type=click.Choice(options.OUTPUT_FORMATS, case_sensitive=False),
    help="The output's format. By default that of -o's extension, or else the input's.",
)
@click.option(
    "-o", "--output", type=options.PATH, help="A file, or a folder for many inputs to go to."
)
@options.columns
@click.option("--jobs", type=click.IntRange(1), help="Threads.  [default: all cores]")
@click.option("--lexicon", type=options.PATH, help="Restrict words to the tags listed here.")
@options.lemmas
@click.option("--keep-tags", is_flag=True, help="Keep the input's tags and fill in the rest.")
@click.option("--confidence", is_flag=True, help="Add each tag's probability; mark guessed words.")
@click.option("--nbest", type=click.IntRange(1, 10_000), help="Give the best N paths, with scores.")
@options.decoder
def tag(
    files: tuple[str, ...],
    model: str,
    encoding: str,
    output: str | None,
    lexicon: str | None,
    lemmas: str | None,
    **choices: Any,
) -> None:
    """Tag files, folders or standard input.

    \b
    Examples:
      tagger tag story.txt
      tagger tag treebank.conllu -m en-penn -o retagged.conllu
      tagger tag reviews.csv --text body -o tagged.csv
      tagger tag articles/ --to jsonl --confidence -o tagged/
    """
    files = files or ("-",)
    others = [lexicon, lemmas, console.model_file(model)]
    to_folder = bool(output) and _is_for_folder(files, str(output))
    console.check_paths([*files, *others], None if to_folder else output)

    from tagger.formats import registry
    from tagger.formats.reading import Reading
    from tagger.pipeline.job import Job
    from tagger.pipeline.stages import Request

    if output and not to_folder:
        choices["to"] = choices["to"] or registry.output_format(output)
    pipeline = console.load(model, lexicon, lemmas, encoding).pipeline
    choices["columns"] = pipeline.columns(choices["columns"])
    request = Request(**{name: choices.pop(name) for name in Request._fields})
    reading = Reading(text=choices.pop("text"), fields=choices.pop("fields"))
    job = Job(pipeline, request, reading, **choices)
    failures = _Failures()
    with console.status(enabled=bool(output) or not sys.stdout.isatty()) as update:
        job = replace(job, progress=update)
        if to_folder:
            _into_folder(job, files, encoding, Path(str(output)), others, failures)
        else:
            _into_stream(job, files, encoding, output, failures)
    if failures.count:
        raise TaggerError(
            f"{failures.count:,} of the files could not be read; the rest are written"
        )


class _Failures:
    count = 0

    @contextmanager
    def noted(self, file: PathLike) -> Iterator[None]:
        """Names a file that cannot be read, and goes on."""
        try:
            yield
        except (TaggerError, OSError) as error:
            if printable(str(file)) not in (message := console.described(error)):
                raise  # The fault is not the file's.
            self.count += 1
            console.notice(f"Error: {message}")


def _into_stream(
    job: "Job", paths: tuple[str, ...], encoding: str, output: str | None, failures: _Failures
) -> None:
    from tagger.formats.source import files_of, opened

    def tasks_of(file: PathLike, tasks: Callable[[Any], Iterator[Any]]) -> Iterator[Any]:
        # A file is written whole or not at all, so there any failure is final.
        lenient = file not in paths and output in (None, "-")
        with failures.noted(file) if lenient else nullcontext(), opened(file, encoding) as source:
            yield from tasks(source)

    with console.writing(output) as write:
        if len(paths) > 1 or Path(paths[0]).is_dir():
            files = [file for path in paths for file in files_of(path)]
            _expect(files)
            job.run_together((partial(tasks_of, file) for file in files), write)
        else:
            with opened(paths[0], encoding) as source:
                job.run(source, write)


def _into_folder(
    job: "Job",
    paths: tuple[str, ...],
    encoding: str,
    folder: Path,
    others: list[str | None],
    failures: _Failures,
) -> None:
    from tagger.formats import registry
    from tagger.formats.source import opened

    places = _laid_out(paths, folder)
    planned: list[tuple[Path, PathLike]] = []
    _expect([file for file, _ in places])
    for file, relative in places:
        with failures.noted(file), opened(file, encoding) as source:
            planned.append((folder / registry.renamed(relative, *job.conversion(source)), file))
    targets: dict[Path, PathLike] = {}
    for target, file in planned:
        if targets.setdefault(target, file) != file:
            raise TaggerError(f"{targets[target]} and {file} would both be written to {target}")
    for parent in {target.parent for target in targets}:
        parent.mkdir(parents=True, exist_ok=True)
    if existing := [target for target in targets if target.exists()]:
        console.check_paths([*(file for file, _ in places), *others], *existing)
    for target, file in targets.items():
        with (
            failures.noted(file),
            opened(file, encoding) as source,
            console.writing(target) as write,
        ):
            job.run(source, write)


def _expect(files: list[PathLike]) -> None:
    """No small file is worth compiling for, but together they may be."""
    from tagger.runtime.compiled import expect

    sizes = map(os.path.getsize, filter(os.path.isfile, files[:_FILES_WEIGHED]))
    expect(_SECONDS_PER_BYTE * sum(sizes))


def _is_for_folder(files: tuple[str, ...], output: str) -> bool:
    """Many inputs go to a folder, unless the output is named like a file."""
    if output == "-" or files == ("-",):
        return False
    if Path(output).is_dir() or output.endswith(("/", "\\")):
        return True
    many = len(files) > 1 or Path(files[0]).is_dir()
    return many and not Path(output).suffix and not Path(output).exists()


def _laid_out(paths: tuple[str, ...], output: Path) -> list[tuple[PathLike, Path]]:
    """Each input file, and its place in the output folder."""
    from tagger.formats.source import files_of

    places: list[tuple[PathLike, Path]] = []
    for path in paths:
        if not Path(path).is_file() and not Path(path).is_dir():
            raise TaggerError(f"{path}: only files and folders can be tagged into a folder")
        if Path(path).resolve() == output.resolve():
            raise TaggerError(f"{output}: the output folder must not be the input folder")
        base = Path(path) if Path(path).is_dir() else Path(path).parent
        inside = base.resolve() in output.resolve().parents  # Its files are an earlier run's.
        places += [
            (file, Path(file).relative_to(base))
            for file in files_of(path)
            if not (inside and file != path and output.resolve() in Path(file).resolve().parents)
        ]
    return places
