"""A service never stops to compile, once it has been warmed up."""

import subprocess
import sys

KERNELS = """
import gc, gzip, sys
from tagger import Tagger
from tagger.runtime.compiled import Kernel

def state():
    kernels = [one._compiled for one in gc.get_objects() if isinstance(one, Kernel)]
    modules = {name for name in sys.modules if name.startswith(("tagger", "numba"))}
    return sum(len(one.signatures) for one in kernels if one), modules

tagger = Tagger.load(sys.argv[1])
tagger.warm_up()
before = state()
text = gzip.open(sys.argv[2], "rt", encoding="utf-8").read()[:400_000]
paragraphs = text.split("\\n\\n")
for paragraph in [*paragraphs[:300], text, "", "word " * 5000]:
    tagger.annotate(paragraph)
    tagger.tag_text_with_confidence(paragraph)
    tagger.tag(paragraph.split())
tagger.table(paragraphs)
tagger.predict([one.split() for one in paragraphs])
assert state() == before, (state()[0] - before[0], state()[1] - before[1])
"""
SMALL_KERNEL = """
import logging
from tagger.runtime.compiled import expect
from tagger.data.results import Token, records_of

logging.basicConfig(level=logging.INFO)
expect(1e9)
records_of(Token, [("a", "X", 0, 1)])
"""
# Root may write anywhere, so the refusal that another user would meet is imitated.
READ_ONLY = """
import tempfile

def refuse(*_, **__):
    raise PermissionError

tempfile.TemporaryFile = refuse
"""


def python(script, *arguments):
    done = subprocess.run(
        [sys.executable, "-c", script, *arguments], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stderr


def test_nothing_is_compiled_or_imported_after_warm_up(data, trained, tmp_path):
    python(KERNELS, "en-upos", data / "prose" / "moby-dick.en.txt.gz")
    trained("fr_sequoia").save(tmp_path / "m")
    python(KERNELS, tmp_path / "m", data / "prose" / "novels.fr.txt.gz")


def test_compiling_is_logged_and_its_cache_works_read_only(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert "INFO:tagger:Compiling" in python(SMALL_KERNEL)
    assert python(READ_ONLY + SMALL_KERNEL) == ""


def test_a_cache_that_cannot_be_kept_gives_one_warning():
    script = """
from tagger.runtime.compiled import kernel

def first(x): return x + 1
def second(x): return x + 2

assert [kernel()(function)(1) for function in (first, second)] == [2, 3]
"""
    assert python(READ_ONLY + script).count("cannot be kept") == 1


def test_nothing_is_compiled_after_the_command_that_compiles(command, root, tmp_path):
    subprocess.run([*command, "compile"], check=True, capture_output=True)
    text = tmp_path / "large.txt"
    text.write_text((root / "corpora" / "sample.txt").read_text("utf-8") * 500, "utf-8")
    options = "--to", "conllu", "--confidence"
    done = subprocess.run([*command, "tag", text, *options], check=True, capture_output=True)
    assert done.stderr == b""
