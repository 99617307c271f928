"""EMU_ESTIMATE gives each launch a time on a card, and names what limits it."""

import csv
import re
import shutil
import subprocess

import pytest
from emulated import KIT, TESTS

SOURCE = "runtime/limits_of_speed.cu"
RECORDED = KIT / "common/cards/recorded"


def times(run):
    return [launch["estimated_seconds"] for launch in run.launches]


def recorded_times(card):
    rows = csv.DictReader((RECORDED / f"{card}.csv").read_text().splitlines())
    return {row["kernel"]: float(row["microseconds"]) * 1e-6 for row in rows}


@pytest.fixture(scope="module")
def cold(build):
    return build(SOURCE).run(EMU_ESTIMATE="cold", EMU_CHECKS=0)


def test_each_limit_is_named_with_its_line(cold):
    lines = enumerate((TESTS / SOURCE).read_text().splitlines(), 1)
    wanted = [(line.split("LIMIT ")[1], number) for number, line in lines if "// LIMIT" in line]
    assert [(x["limit"], x["limit_line"]) for x in cold.launches[:-1]] == wanted


def test_it_is_off_unless_asked_for_and_refuses_other_values(build):
    assert "estimated_seconds" not in build(SOURCE).run(1).launches[0]
    run = build(SOURCE).run(1, EMU_ESTIMATE="yes")
    assert run.status == 2 and "it must be 0, 1, cold or sample" in run.stderr


def test_the_figure_does_not_depend_on_threads_or_checks(build, cold):
    assert times(build(SOURCE).run(EMU_ESTIMATE="cold", EMU_THREADS=3)) == times(cold)


def test_a_warm_cache_and_faster_memory_help_a_copy(build):
    def copy(**settings):
        return times(build(SOURCE).run(1, EMU_CHECKS=0, **settings))[0]

    assert copy(EMU_ESTIMATE=1) < copy(EMU_ESTIMATE="cold")
    assert copy(EMU_ESTIMATE="cold", EMU_CARD="h200") < copy(EMU_ESTIMATE="cold")


def test_streams_overlap_copies(build):
    serial, overlapped = (build(SOURCE).run(count, EMU_ESTIMATE=1).report for count in (1, 2))
    upload = serial["transfers"][2]
    assert upload["limit"] == "the link to the host"
    saved = serial["estimated_seconds"] - overlapped["estimated_seconds"]
    assert 0.3 < saved / upload["estimated_seconds"] < 1.5


@pytest.mark.parametrize("card", ["h100", pytest.param("h200", marks=pytest.mark.slow)])
@pytest.mark.parametrize("mode", ["cold", pytest.param("sample", marks=pytest.mark.slow)])
def test_recorded_kernels_are_near_the_card(build, card, mode):
    """common/cards/recorded/errors.py does this for all of them."""
    jobs = ("fill", "total") if mode == "cold" else ("private",)
    run = build(RECORDED / "memory.cu").run(*jobs, EMU_ESTIMATE=mode, EMU_CHECKS=0, EMU_CARD=card)
    recorded = recorded_times(card)
    assert times(run) == pytest.approx([recorded[name] for name in run.stdout.split()], rel=0.3)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("program", "kernel", "error"),
    [
        pytest.param("jobs", "blur/tiled", 0.2, id="a loop that ptxas unrolls"),
        pytest.param("jobs", "smooth/eight_each", 0.3, id="loads that it keeps in registers"),
        pytest.param("jobs", "scan/tree", 0.2, id="predicated accesses"),
        pytest.param("memory", "apart/write_8", 0.2, id="partly written sectors"),
    ],
)
def test_what_the_ptx_does_not_show_is_priced(build, program, kernel, error):
    job = kernel.split("/")[0]
    run = build(RECORDED / f"{program}.cu").run(job, EMU_ESTIMATE="cold", EMU_CHECKS=0)
    estimated = dict(zip(run.stdout.split(), times(run), strict=True))
    assert estimated[kernel] == pytest.approx(recorded_times("h100")[kernel], rel=error)


@pytest.fixture(scope="module")
def profile(build, tmp_path_factory):
    """Its text, and its page."""
    folder = tmp_path_factory.mktemp("profile")
    run = build(SOURCE).run(EMU_PROFILE=1, EMU_PROFILE_DATA=folder / "data")
    script = KIT / "common/tools/profile-page.sh"
    subprocess.run(["sh", script, folder / "data", folder / "page.html"], check=True)
    return run.stderr, folder / "page.html"


def test_the_profile_gives_the_launch_and_the_models_advice(profile):
    parts = {part.split(",")[0]: part for part in profile[0].split("Profile of ")[1:]}
    assert "a grid of 1, blocks of 256" in parts["one_block"]
    assert "The grid has 1 block" in parts["one_block"]
    assert "tiling" not in parts["one_block"]
    assert "6 blocks on a multiprocessor, limited by shared memory" in parts["one_bank"]
    assert re.search(r"32 registers a thread.*spills \d+ bytes", parts["spilling"])
    for part in parts.values():
        assert not re.search(r"(?m)^ *[1-9]\d+% .*__global__", part)


def test_the_page_draws_the_chosen_line(profile):
    api = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or pytest.skip("needs Chromium")
    trouble = []
    with api.sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium, timeout=0).new_page()
        page.set_default_timeout(120_000)
        page.on("pageerror", trouble.append)
        page.on("console", trouble.append)
        page.on("request", lambda asked: asked.is_navigation_request() or trouble.append(asked))
        page.goto(profile[1].as_uri())

        def section(name):
            return page.locator("section", has=page.get_by_role("heading", name=name, exact=True))

        assert "takes 32 passes" in section("one_bank").inner_text()
        assert section("one_bank").locator(".banks .clash").count() == 31
        section("one_bank").locator("tr", has_text="words[i * 256").click()
        assert "takes 1 pass " in section("one_bank").inner_text()
        assert section("columns").locator(".sectors .moved").count() == 32
        assert "uses 512 of those 512 bytes" in section("copy").inner_text()
        assert "</script><img" in section("copy").inner_text()
        assert page.evaluate("window.ran") is None
        assert page.locator(".timeline rect.kernel:has(title)").count() == 7
        assert page.locator(".roofline circle").count() == 5
    assert trouble == []
