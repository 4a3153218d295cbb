"""Compiled code reads handles and indexes arrays as Python does."""

import copy
import pickle
from typing import NamedTuple

import numpy as np
import pytest

from tagger.runtime.compiled import Handle, kernel, records

POINT = records(x=np.int16, weight=np.float64)


class Inner(NamedTuple):
    flag: bool
    cube: np.ndarray
    scale: float


class Outer(NamedTuple):
    points: np.ndarray
    inner: Inner
    shift: int
    small: np.float32


def read_all(outer, place, result):
    cube, point = outer.inner.cube, outer.points[place]
    result[0] = cube[1, 2, 3] + cube[place, 0, place] + cube.size + cube.shape[1]
    result[1] = point.x * point.weight + len(outer.points)
    result[2] = outer.inner.scale * outer.inner.flag + outer.small
    result[-1] = outer.shift
    outer.points[1] = point


READ_ALL = kernel()(read_all)


def example(flag):
    points = np.array([(1, 0.5), (-2, 0.25), (3, 4.0)], POINT)
    cube = np.arange(24, dtype=np.uint8).reshape(2, 3, 4)
    return Outer(points, Inner(flag, cube, -1.5), -(2**40), np.float32(0.75))


@pytest.mark.parametrize("flag", [False, True])
@pytest.mark.parametrize("place", [0, 1, -1, -2])
def test_a_kernel_reads_and_writes_what_python_does(flag, place):
    ours, theirs, (found, expected) = example(flag), example(flag), np.zeros((2, 4))
    READ_ALL(Handle(ours), place, found)
    read_all(theirs, place, expected)
    assert found.tolist() == expected.tolist()
    assert ours.points.tolist() == theirs.points.tolist()


@pytest.mark.parametrize("copied", [copy.deepcopy, lambda one: pickle.loads(pickle.dumps(one))])
def test_a_copy_points_to_its_own_arrays(copied):
    first, result = Handle(example(True)), np.zeros(4)
    READ_ALL(first, 1, result)
    second = copied(first)
    READ_ALL(second, 2, result)
    assert (first.value.points[1]["x"], second.value.points[1]["x"]) == (-2, 3)


def test_an_array_with_gaps_is_refused():
    outer = example(True)
    with pytest.raises(ValueError, match="contiguous"):
        READ_ALL(Handle(outer._replace(points=outer.points[::2])), 0, np.zeros(4))
