import os
import signal
import threading
import time

import numpy as np
import pytest

from tagger.runtime.cache import Cache


@pytest.mark.skipif(not hasattr(os, "fork"), reason="only some systems fork")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_a_child_does_not_inherit_a_lock_that_another_thread_holds():
    cache, keys, inside = Cache(np.uint64, 10), np.arange(3, dtype=np.uint64), threading.Event()

    def slowly(new):
        inside.set()
        time.sleep(0.3)
        return keys[new]

    thread = threading.Thread(target=cache.get, args=(keys, slowly))
    thread.start()
    inside.wait()
    if not (child := os.fork()):
        signal.alarm(30)
        os._exit(int(cache.get(keys, slowly).sum()))
    thread.join()
    assert os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) == 3
