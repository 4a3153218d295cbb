import gc
import weakref

import pytest

METHODS = ["predict", "tag_sents", "tag_with_confidence"]


class Cycle:
    def __init__(self):
        self.itself = self


def collections_during(work):
    """Of the two older generations. Each of those brings the next full collection nearer."""
    gc.collect()
    before = [generation["collections"] for generation in gc.get_stats()]
    work()
    return [now["collections"] - then for now, then in zip(gc.get_stats(), before, strict=True)][1:]


@pytest.mark.parametrize("method", METHODS)
def test_tagging_sets_off_no_more_collections_than_its_rows_alone(english, method):
    sentences, tag = [["Go", "home", "now"]] * 20_000, getattr(english, method)
    tag(sentences)
    tagging = collections_during(lambda: tag(sentences))
    rows_alone = collections_during(lambda: [[] for _ in sentences])
    assert all(ours <= plain for ours, plain in zip(tagging, rows_alone, strict=True))


@pytest.mark.parametrize("method", METHODS)
def test_the_garbage_of_a_stream_is_collected_as_it_goes(english, method):
    def littering():
        first = weakref.ref(Cycle())
        for _ in range(20_000):
            Cycle()
            yield ["Go"]
        assert first() is None

    assert len(getattr(english, method)(littering())) == 20_000


def test_the_collector_is_on_again_after_an_error(english):
    with pytest.raises(TypeError):
        english.predict(["a string"])
    assert gc.isenabled()


def test_a_collector_that_is_off_stays_off(english):
    gc.disable()
    try:
        before = gc.get_stats()
        english.predict([["Go"]] * 5000)
        assert (gc.isenabled(), gc.get_stats()) == (False, before)
    finally:
        gc.enable()
