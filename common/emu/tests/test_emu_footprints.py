"""A launch's footprint is exact to the byte, wherever its rows lie among words and pages."""

import itertools
import random

import pytest

ROWS = 300


@pytest.mark.parametrize("size", [1, 2, 4])
def test_rows_race_only_if_they_overlap(build, size):
    program = build("footprints.cu")
    chance = random.Random(size)
    for stride in (31, 32, 33, 34, 35):
        for first in (0, *chance.sample(range(1, 5000), 3)):
            run = program.run(str(size), str(first), str(stride))
            (buffer,) = run.launches[0]["buffers"]
            assert buffer["bytes_written"] == size * ((ROWS - 1) * min(stride, 32) + 32)
            assert [error["kind"] for error in run.errors] == ["race"] * (stride < 32)


@pytest.mark.parametrize("count", [64, 3001, 50000])
def test_any_shape_of_lanes_moves_and_marks_just_its_own_bytes(build, count):
    for size, seed in itertools.product((1, 2, 4, 8), range(4)):
        run = build("lane_shapes.cu").run(size, count, seed, EMU_THREADS=1 + seed % 2)
        assert (run.status, run.errors) == (0, [])
        _, source, target, _ = run.launches[0]["buffers"]
        assert source["bytes_read"] == target["bytes_written"] == int(run.stdout)
