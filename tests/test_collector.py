import gc
import weakref

from tagger.collector import PausedCollector


class Cycle:
    def __init__(self):
        self.itself = self


def test_catching_up_leaves_old_garbage_to_be_collected():
    cycle = Cycle()
    watched = weakref.ref(cycle)
    gc.collect()
    del cycle
    for _ in range(len(gc.get_objects()) // 5000 + 20):
        with PausedCollector() as collector:
            rows = [[] for _ in range(5000)]
            collector.catch_up()
        del rows
    assert watched() is None


def test_a_collector_that_is_off_stays_off(english):
    gc.disable()
    try:
        before = gc.get_stats()
        english.predict([["Go"]] * 5000)
        assert (gc.isenabled(), gc.get_stats()) == (False, before)
    finally:
        gc.enable()
