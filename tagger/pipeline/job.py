"""Tagging inputs of any size: one thread reads, several tag and format, and one writes in order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import call

from tagger.formats import registry
from tagger.formats.output import Conversion, Output, Piece
from tagger.formats.reading import Reading
from tagger.formats.source import Source
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime.parallel import deliver_in_order

Task = Callable[[], bytes]
Opener = Callable[[Callable[[Source], Iterator[Task]]], Iterator[Task]]
_WORDY = 4  # Where the output is many times the input, this much less is read at once.


@dataclass(frozen=True)
class Job:
    """The options of `tagger tag`."""

    pipeline: Pipeline
    request: Request
    reading: Reading
    format: str | None = None
    to: str | None = None
    jobs: int | None = None
    progress: Callable[[str], object] = lambda message: None

    def conversion(self, source: Source) -> Conversion:
        """Returns the formats of this input and of its output."""
        request = self.request
        found = self.format or registry.format_to_tag(source, has_tags=request.keep_tags)
        wishes = bool(request.columns), request.confidence, bool(request.nbest)
        return Conversion.choose(found, self.to, *wishes)

    def run(self, source: Source, write: Callable[[bytes], object]) -> None:
        """Tags one input."""
        tasks = self._tasks(Output(several=False), source)
        if source.is_small:  # Starting threads would take longer than the work.
            for task in tasks:
                write(task())
        else:
            deliver_in_order(tasks, call, write, self.jobs)

    def run_together(self, inputs: Iterable[Opener], write: Callable[[bytes], object]) -> None:
        """Tags several inputs into one output. Each opens its source, and hands on its tasks."""
        output = Output(several=True)
        tasks = (task for opener in inputs for task in opener(partial(self._tasks, output)))
        deliver_in_order(tasks, call, lambda text: write(output.finished(text)), self.jobs)
        write(output.closing)

    def _tasks(self, output: Output, source: Source) -> Iterator[Task]:
        conversion, request = self.conversion(source), self.request
        reading = self.reading._replace(
            whole=conversion.needs_whole_sentences or bool(request.nbest),
            replacing_tags=self.pipeline.model.all_tags,
        )
        window = source.window // (request.nbest or 1)
        inputs = registry.read(source, conversion.format, reading)
        for piece in output.pieces(
            self.pipeline.tokenizer.documents(inputs, self.jobs), conversion
        ):
            self.progress(f"{source.name}: {output.tokens:,} tokens")
            is_brief = piece.is_brief and not (request.columns or request.confidence)
            source.window = window if is_brief else window // _WORDY
            yield partial(self._written, piece)

    def _written(self, piece: Piece) -> bytes:
        request = self.request
        if piece.has_every_column:
            request = request._replace(columns=self.pipeline.model.columns)
        return piece.before + piece.writer(self.pipeline.run(piece.document, request))
