"""Peak memory and time of `tagger tag` as the input grows tenfold."""

from collections.abc import Iterator
from itertools import count, repeat

from benchmarks.common import TAGGER, Data, process, prose, row, table


def run(data: Data) -> None:
    brown = data.tagged("brown.test")
    lines = "".join(prose(sentence) + "\n" for sentence in brown)
    one_line = "".join(word + " " for one in brown for word, _ in one if word.isalpha())

    def all_new() -> Iterator[str]:
        for block in count():
            yield " ".join(f"w{block:x}q{n:x}" for n in range(50_000)) + " "

    table("Input", "100 MB: s", "Peak MB", "1 GB: s", "Peak MB")
    inputs = {
        "prose": lambda: repeat(lines),
        "one line": lambda: repeat(one_line),
        "all new": all_new,
    }
    for name, pieces in inputs.items():
        cells: dict[str, list[str]] = {"text": [], "tokens": []}
        for size in (10**8, 10**9):
            path, source = data.scratch / "large", pieces()
            with open(path, "w", encoding="utf-8") as stream:
                while stream.tell() < size:
                    stream.write(next(source))
            for format, own in cells.items():
                time, peak = process(*TAGGER, "tag", "--from", format, path)
                own += [f"{time:.1f}", f"{peak:.0f}"]
            path.unlink()
        for format, own in cells.items():
            row(f"{name}, as `{format}`", *own)
