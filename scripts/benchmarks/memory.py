"""Peak memory and time of commands as the input grows tenfold."""

from collections.abc import Iterator
from itertools import chain, count, repeat

from benchmarks.common import TAGGER, Data, process, prose, row, table
from tagger import Tagger, read_corpus


def run(data: Data) -> None:
    table("Command", "Smaller: s", "Peak MB", "Ten times as much: s", "Peak MB")
    ewt, brown = data.tagged("ewt-upos.train"), data.tagged("brown.train")
    for command in (["evaluate"], ["review", "--tokens", "5000"], ["score"]):
        files = [data.written(ewt, "tsv", times) for times in (5, 5, 50)]
        _row(
            f"`{' '.join(command)}`, 1M tokens",
            [process(*TAGGER, *command, one) for one in files][1:],
        )
    text = data.written(brown + data.tagged("brown.test"), "tokens")
    learning = "train", data.path("ewt-upos.few"), "--untagged", text, "-o", data.scratch / "m"
    _row("`train --untagged`, 1M tokens", [process(*TAGGER, *learning) for _ in range(2)][1:])
    for options in ([], ["--to", "jsonl"], ["--confidence"], ["--to", "conllu"]):
        runs = [process(*TAGGER, "tag", data.varied(), *options) for _ in range(2)]
        _row(f"`{' '.join(['tag', *options])}`, varied text", runs[1:])
    _tagging(data, [prose(sentence) for sentence in data.tagged("brown.test")])


def _row(name: str, runs: list[tuple[float, float]]) -> None:
    cells = [cell for time, peak in runs for cell in (f"{time:.1f}", f"{peak:.0f}")]
    row(name, *[*cells, "-", "-"][:4])


def _tagging(data: Data, lines: list[str]) -> None:
    def all_new() -> Iterator[str]:
        for block in count():
            yield " ".join(f"w{block:x}q{n:x}" for n in range(50_000)) + " "

    treebank, model = data.treebank("zh_gsd14-ud-train"), data.scratch / "chinese.model"
    Tagger.train(treebank).save(model)
    chinese = "".join(word for sentence in read_corpus(treebank) for word, _ in sentence)
    text, records = "\n".join(lines) + "\n", "".join(f"{n}\t{one}\n" for n, one in enumerate(lines))
    as_text, as_table = (
        ["--from", "text"],
        ["--from", "tsv", "--text", "text"],
    )
    inputs = {
        "prose": (lambda: repeat(text), as_text),
        "prose, to CoNLL-U": (lambda: repeat(text), [*as_text, "--to", "conllu"]),
        "a table of texts": (lambda: chain(["id\ttext\n"], repeat(records)), as_table),
        "one line in which no token recurs": (all_new, as_text),
        "one line of Chinese": (lambda: repeat(chinese), [*as_text, "-m", model]),
    }
    for name, (pieces, options) in inputs.items():
        runs, path = [], data.scratch / "large"
        for size in (10**8, 10**9):
            with open(path, "w", encoding="utf-8") as stream:
                source = pieces()
                while stream.tell() < size:
                    stream.write(next(source))
            runs.append(process(*TAGGER, "tag", path, *options))
            path.unlink()
        _row(f"`tag`, 100 MB of {name}", runs)
