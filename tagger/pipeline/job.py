"""Tagging inputs of any size: one thread reads, several tag and format, and one writes in order."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from operator import call

from tagger.data.characters import count_lines, text_of
from tagger.data.document import Document
from tagger.errors import TaggerError
from tagger.formats import registry
from tagger.formats.reading import Reading
from tagger.formats.source import Source
from tagger.pipeline.stages import Pipeline, Request
from tagger.runtime.parallel import deliver_in_order

Task = Callable[[], bytes]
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

    def formats_of(self, source: Source) -> tuple[str, str]:
        """Of the input and the output."""
        request = self.request
        found = self.format or registry.format_to_tag(source, has_tags=request.keep_tags)
        to = self.to or ("jsonl" if request.nbest else registry.default_output(found))
        to = "tsv" if request.columns and to == "slash" and not self.to else to
        if request.nbest and to != "jsonl" and (to != "slash" or request.confidence):
            raise TaggerError("`nbest` needs `to` jsonl or, without `confidence`, `to` slash")
        if request.columns and to == "slash":
            raise TaggerError(
                "slash has no room for `columns`; choose tsv, csv, conllu, jsonl or vrt with `to`"
            )
        return found, to

    def run(self, source: Source, write: Callable[[bytes], object]) -> None:
        tasks = _Stream(self, several=False).tasks(source)
        self._deliver(tasks, write, alone=source.is_small)

    def run_together(
        self,
        inputs: Iterable[Callable[[Callable[[Source], Iterator[Task]]], Iterator[Task]]],
        write: Callable[[bytes], object],
    ) -> None:
        """Several inputs into one output. Each opens its source, and hands on its tasks."""
        stream = _Stream(self, several=True)
        self._deliver((task for one in inputs for task in one(stream.tasks)), write, alone=False)
        write(stream.closing)

    def _deliver(
        self, tasks: Iterator[Task], write: Callable[[bytes], object], alone: bool
    ) -> None:
        if alone:  # Starting threads would take longer than the work.
            for task in tasks:
                write(task())
        else:
            deliver_in_order(tasks, call, write, self.jobs)


class _Stream:
    """What one output has had so far."""

    def __init__(self, job: Job, several: bool) -> None:
        self._job, self._several = job, several
        self._tokens = self._sentences = 0
        self._headings: list[str] | None = None
        self._gap = self.closing = b""

    def tasks(self, source: Source) -> Iterator[Task]:
        job, tail = self._job, "\n\n"
        found, to = job.formats_of(source)
        adds_columns = job.request.columns or job.request.confidence
        window = source.window // (job.request.nbest or 1)
        reading = job.reading._replace(
            segment=job.pipeline.segment,
            replacing_tags=job.pipeline.model.all_tags,
            whole=to == "jsonl" or bool(job.request.nbest),
        )
        if to == "vrt" and self._several and not self.closing:
            self._gap, self.closing = b"<corpus>\n", b"</corpus>\n"
        for document in registry.documents(source, found, reading, self._sentences):
            if self._gap:  # Files that are written back as they came must not run together.
                yield partial(bytes, self._gap)
            self._place(document, to)
            job.progress(f"{source.name}: {self._tokens:,} tokens")
            rewrites = registry.rewrites(document, found, to)
            is_brief = rewrites or to == "slash" or (to == "tsv" and document.records is None)
            source.window = window if is_brief and not adds_columns else window // _WORDY
            yield partial(self._written, document, to, registry.writer(to, rewrites))
            if rewrites:
                tail = tail[-4:] + text_of(
                    document.carried.table.codes[: document.carried.length][-4:]
                )
        self._gap = b"\n" * (2 - min(2, count_lines(tail[len(tail.rstrip()) :])))

    def _place(self, document: Document, to: str) -> None:
        self._tokens, self._sentences = (
            self._tokens + document.batch.offsets[-1],
            document.sentences_after,
        )
        document.one_of_several, self._gap = self._several, b""
        has_header = to == "csv" or (to == "tsv" and document.records is not None)
        if (
            has_header
            and self._headings is None
            and (document.batch.offsets[-1] or (not self._several and document.closes_input))
        ):
            self._headings, document.opens_output = document.field_names(), True
        document.headings = self._headings or []

    def _written(self, document: Document, to: str, writer: registry.Writer) -> bytes:
        pipeline, request = self._job.pipeline, self._job.request
        if to == "conllu" and document.is_raw:
            request = request._replace(columns=pipeline.model.columns)
        return writer(pipeline.run(document, request))
