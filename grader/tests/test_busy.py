"""Estimates in marks, and in a lab's `make bench`."""

import os
import re
import subprocess

import pytest
from graders import KIT, SEED, earned

from labkit.labs.lab import load_lab
from labkit.marking.grading import grade
from labkit.running.prepare import prepare_lab

SUM = """
__global__ void add(const float *in, float *sum, int n) {
    float v = 0;
    for (int i = blockIdx.x * blockDim.x + threadIdx.x; i < n; i += gridDim.x * blockDim.x)
        v += in[i];
    for (int d = 16; d > 0; d /= 2) v += __shfl_down_sync(0xffffffff, v, d);
    if (threadIdx.x % 32 == 0) atomicAdd(sum, v);
}
void reduce(const float *in, float *sum, float *scratch, int n) {
    cudaDeviceProp device;
    cudaGetDeviceProperties(&device, 0);
    for (int run = 0; run < RUNS; run++) {
        cudaMemset(sum, 0, 4);
        add<<<BLOCKS, 256>>>(in, sum, n);
    }
}
"""
CARD_SIZED = "8 * device.multiProcessorCount"


def summing(blocks, runs=1):
    return SUM.replace("BLOCKS", str(blocks)).replace("RUNS", str(runs))


def busy_check(result):
    return next(check for check in result.checks if check.name == "Keeps the card busy")


@pytest.mark.parametrize(
    ("blocks", "case"), [(1, 1100003), pytest.param(4, 20000003, marks=pytest.mark.slow)]
)
def test_a_few_blocks_lose_points_and_hear_why(grade_text, blocks, case):
    result = grade_text("06", summing(blocks).replace("256", "128"))
    assert (earned(result, "technique"), result.score) == (14, 93)
    assert re.search(rf"{case}.*too few blocks, at reduce.cu:5", busy_check(result).message)


def test_a_grid_sized_for_the_card_and_a_timing_loop_lose_nothing(grade_text):
    result = grade_text("06", summing(CARD_SIZED, runs=3))
    assert result.score == 100 and result.estimated_speed is None
    assert float(re.search(r"estimated ([\d.]+) times", busy_check(result).message)[1]) < 0.8


def test_keeping_the_card_busy_alone_earns_nothing(grade_text):
    result = grade_text("02", (KIT.solutions("02") / "1_naive.cu").read_text())
    assert busy_check(result).passed and result.score == 80


@pytest.mark.slow
def test_an_estimated_speed_is_given_when_asked_for(station):
    prepared = prepare_lab(KIT, load_lab(KIT.lab_folder("06")), station.emulator)
    result = grade(station, prepared, {"reduce.cu": summing(CARD_SIZED)}, SEED, estimate=True)
    assert result.speed is None and result.estimated_speed.card == "h100"
    assert 0.09 < result.estimated_speed.milliseconds < 0.2


@pytest.fixture
def make(tmp_path):
    def run(target, text, *more):
        (tmp_path / "sum.cu").write_text(text)
        names = [f"CUFILES={tmp_path}/sum.cu", f"BUILD={tmp_path}", "emu=1", *more]
        command = ["make", "-C", KIT.lab_folder("06"), target, *names]
        done = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
        return done.returncode, done.stdout

    return run


def test_bench_gives_the_time_the_change_and_the_limit(make, tmp_path):
    status, slow = make("bench", summing(1), "ARGS=-n=4000000")
    assert status == 0 and "change" not in slow
    assert re.search(r"time  [56]\.\d+ ms, estimated for h100", slow)
    assert re.search(r"share  0\.\d+% of the card's memory limit", slow)
    assert re.search(r"too few blocks: \d+% of the time, at sum.cu:5", slow)
    assert re.search(
        r"change \d+\S* times as fast", make("bench", summing(512), "ARGS=-n=4000000")[1]
    )
    status, profile = make("profile", summing(512), "ARGS=-case=65536-integers")
    assert status == 0 and "Profile of add" in profile and (tmp_path / "profile.html").exists()


@pytest.mark.slow
def test_bench_does_not_time_a_wrong_answer(make):
    status, said = make("bench", summing(64).replace("d = 16", "d = 8"))
    assert status != 0 and "no estimate until these pass" in said and " ms" not in said


@pytest.mark.slow
def test_one_long_thread_is_scaled_up_from_a_smaller_problem(make):
    text = summing(1).replace("256", "1").replace("d = 16", "d = 0")
    status, said = make("bench", text)
    assert status == 0 and "scaled up from" in said
    assert 2000 < float(re.search(r"time  (\d+) ms", said)[1]) < 10000


def test_bench_sets_work_on_tensor_cores_against_their_limit(tmp_path):
    lab = KIT.lab_folder("19")
    step = os.path.relpath(KIT.solutions("19") / "3_swizzled.cu", lab)
    names = ["emu=1", f"BUILD={tmp_path}", f"CUFILES={step}"]
    command = ["make", "-C", lab, "bench", *names, "ARGS=-m=1024 -n=1024 -k=1024"]
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    assert re.search(r"share  \d+% of the card's tensor core limit", said)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("card", "step", "error"),
    [
        pytest.param("h100", "21/2_online.cu", 0.25, id="a triangle of work"),
        pytest.param("h100", "16/1_thread_per_row.cu", 0.25, id="a few very long rows"),
        pytest.param("h100", "17/1_every_vertex.cu", 0.25, id="a size that cannot shrink"),
        pytest.param("h200", "20/4_clusters.cu", 0.15, id="wgmma"),
    ],
)
def test_bench_is_near_the_card(tmp_path, card, step, error):
    number, name = step.split("/")
    lab = KIT.lab_folder(number)
    source = os.path.relpath(KIT.solutions(number) / name, lab)
    names = ["emu=1", f"BUILD={tmp_path}", f"CUFILES={source}", f"card={card}"]
    command = ["make", "-C", lab, "bench", *names]
    said = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=True).stdout
    rows = (KIT.root / f"common/cards/recorded/{card}-labs.csv").read_text().splitlines()
    recorded = float(dict(row.split(",") for row in rows)[step])
    assert float(re.search(r"time  (\S+) ms", said)[1]) == pytest.approx(recorded, rel=error)
