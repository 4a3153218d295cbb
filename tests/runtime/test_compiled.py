import gc
import json
import os
import subprocess
import sys

import pytest

from tagger.runtime import jit
from tagger.runtime.compiled import step

TEXT = "“Zorblats didn’t un-paint 42 cafés,” said Ysolde. THE OLD MAN THE BOATS. 北京 can fish."


def python(script, **environment):
    done = subprocess.run(
        [sys.executable, "-W", "error", "-c", script],
        env=os.environ | environment,
        capture_output=True,
        text=True,
    )
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


def test_kernels_give_the_same_results_uncompiled(english):
    results = f"""[
        tagger.tag_text_with_confidence({TEXT!r}), tagger.nbest({TEXT!r}.split(), 3),
        tagger.predict([["can", "fish"]], given=[["VERB", None]], decoder="posterior"),
        tagger.annotate({TEXT!r}),
    ]"""
    script = f"import json, tagger; tagger = tagger.Tagger.load(); print(json.dumps({results}))"
    english.predict([["Enough", "work", "to", "compile"]] * 1000)
    compiled = json.dumps(eval(results, {"tagger": english}))
    assert python(script, NUMBA_DISABLE_JIT="1").strip() == compiled


def test_the_cache_key_covers_constants_of_other_files(monkeypatch):
    from tagger import limits

    inner = step(eval("lambda: limits.TAGS", {"limits": limits}))
    outer = eval("lambda: inner()", {"inner": inner})
    before = list(jit._definition(outer, set()))
    monkeypatch.setattr(limits, "TAGS", 7)
    assert list(jit._definition(outer, set())) != before


def test_every_kernel_has_the_same_cache_key_in_each_process():
    script = """
import gc, pkgutil, tagger
from tagger.runtime import compiled, jit
for module in pkgutil.walk_packages(tagger.__path__, "tagger."):
    if not module.name.startswith(("tagger.__main__", "tagger.integrations")):
        __import__(module.name)
kernels = [one for one in gc.get_objects() if type(one) is compiled.Kernel]
print(*sorted(jit._entry(one.function).__name__ for one in kernels))
"""
    first, second = (python(script, PYTHONHASHSEED=seed) for seed in "12")
    assert first == second
    assert "_n_best_" in first


def test_a_cache_file_that_is_cut_short_is_replaced(tmp_path):
    script = "import numpy; from tagger.runtime.hashing import number"
    script += "; print(number(numpy.arange(10**6) % 3)[1])"
    assert python(script, NUMBA_CACHE_DIR=str(tmp_path)) == "[0 1 2]\n"
    for pattern in ("*.nbc", "*.nbi"):
        (file,) = tmp_path.rglob(pattern)
        file.write_bytes(file.read_bytes()[:100])
        for _ in range(2):
            assert python(script, NUMBA_CACHE_DIR=str(tmp_path)) == "[0 1 2]\n"
        assert file.stat().st_size > 100


@pytest.mark.parametrize("method", ["predict", "tag_sents", "tag_with_confidence"])
def test_the_garbage_collector_is_left_alone(english, method, monkeypatch):
    for name in ("disable", "enable", "collect", "freeze", "set_threshold"):
        monkeypatch.delattr(gc, name)
    for sentences in ([["Go"]] * 3000, (["Go"] for _ in range(3000))):
        assert len(getattr(english, method)(sentences)) == 3000


def test_a_cache_file_for_other_types_is_not_run(tmp_path):
    script = """
import numpy
from tagger.data.batch import Spans
from tagger.runtime.compiled import expect
expect(1e9)
codes, bounds = numpy.arange(97, 103, dtype="u4"), numpy.array([[0, 2], [2, 6]])
print([Spans(codes, *bounds.astype(kind)).keys() for kind in ("i4", "i8")])
"""
    expected = python(script, NUMBA_CACHE_DIR=str(tmp_path))
    first, second = tmp_path.rglob("*._hash_*.nbc")
    contents = first.read_bytes(), second.read_bytes()
    first.write_bytes(contents[1])
    second.write_bytes(contents[0])
    assert python(script, NUMBA_CACHE_DIR=str(tmp_path)) == expected
