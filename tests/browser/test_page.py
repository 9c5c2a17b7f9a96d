"""The page of `view` and of `fit --report`, in headless Chromium."""

import json
import re

import numpy as np
import pytest
from playwright.sync_api import expect

from seeing import FLOOR, SCENES, simulate, visviva

AFTER_A_FRAME = "await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));"


def picture(page):
    return page.evaluate(
        f"async () => {{ {AFTER_A_FRAME} return document.querySelector('canvas').toDataURL(); }}"
    )


def blue_middle(page):
    """Of the first body's pixels, as shares of the canvas."""
    return page.evaluate(
        """async () => {"""
        + AFTER_A_FRAME
        + """
        const copy = new OffscreenCanvas(200, 200).getContext("2d");
        copy.drawImage(document.querySelector("canvas"), 0, 0, 200, 200);
        const { data } = copy.getImageData(0, 0, 200, 200);
        const blue = [...Array(40000).keys()].filter((k) => data[4 * k + 2] - data[4 * k] > 70);
        const mean = (of) => blue.reduce((sum, k) => sum + of(k) + 0.5, 0) / blue.length / 200;
        return [mean((k) => k % 200), mean((k) => Math.floor(k / 200))];
    }"""
    )


def scrub(page, share):
    page.get_by_label("Time", exact=True).fill(str(round(1000 * share)))


def clock(page):
    return float(page.locator("output").inner_text().split()[0])


def readings(page):
    texts = page.locator(".plot .values").first.inner_text().split()
    return [float(text.replace("\N{MINUS SIGN}", "-")) for text in texts]


def save(path, **columns):
    path.write_text(",".join(columns) + "\n")
    with path.open("a") as file:
        np.savetxt(file, np.array(list(columns.values())).T, delimiter=",")


def fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 700})
    page.wait_for_function("() => document.documentElement.scrollWidth <= 360", timeout=5000)


@pytest.mark.parametrize("kind", SCENES)
def test_every_kind_of_body_moves(tmp_path, open_page, kind):
    simulate(tmp_path, SCENES[kind])
    assert visviva(tmp_path, "view", "scene.yaml", "motion.npz", "-o", "a.html")["warnings"] == []
    page = open_page(tmp_path / "a.html")
    first = blue_middle(page)
    scrub(page, 0.75)
    assert np.linalg.norm(np.subtract(blue_middle(page), first)) > 0.03
    expect(
        page.get_by_role("img", name="energy (J) against time").locator(".series")
    ).not_to_have_count(0)


@pytest.fixture
def glides(tmp_path):
    """A ball that glides at 1 and 2 m/s, in mm; and a prediction, in m, that is 0.1 ahead."""
    scene = {
        "bodies": {"floor": FLOOR, "ball": {"kind": "particle", "shape": {"sphere": 0.1}}},
        "recording": {"units": "mm"},
        "camera": {"position": [1, -4, 0.1], "target": [1, 0, 0.1], "fov_degrees": 40},
    }
    (tmp_path / "scene.yaml").write_text(json.dumps(scene))
    t, run = np.tile(np.linspace(0, 1, 21), 2), np.repeat([1, 2], 21)
    x, z = run * t, np.full(42, 0.1)
    save(tmp_path / "measured.csv", trajectory=run, t=t, **{"ball.x": 1000 * x, "ball.z": 1000 * z})
    bands = {"ball.x.q05": x, "ball.x.q50": x + 0.1, "ball.x.q95": x + 0.2}
    columns = {"ball.x": x + 0.1, "ball.z": z, "predicted": t > 0.2, **bands}
    save(tmp_path / "ahead.csv", trajectory=run, t=t, **columns)
    files = "scene.yaml", "measured.csv", "ahead.csv"
    assert visviva(tmp_path, "view", *files, "-o", "a.html")["warnings"] == []
    return tmp_path / "a.html"


def test_the_controls_work(glides, open_page):
    page = open_page(glides)
    expect(page.locator("header")).to_contain_text("measured.csv (ghost)")
    scrub(page, 0.5)
    assert clock(page) == 0.5 and readings(page) == [0.6, 0.5]
    assert page.locator(".band").count() == 1 and page.locator(".observed").count() == 1
    for name in ("Contacts", "measured.csv", "Paths"):
        before = picture(page)
        page.get_by_label(name).uncheck()
        assert picture(page) != before, name
    box = page.locator("canvas").bounding_box()
    across = (0.6 - 1) / 4 / np.tan(np.radians(20)) * box["height"] / box["width"]
    assert np.abs(np.subtract(blue_middle(page), [0.5 + across / 2, 0.5])).max() < 0.006

    page.get_by_label("measured.csv").check()
    page.get_by_label("Trajectory").select_option("2")
    scrub(page, 0.5)
    assert readings(page) == [1.1, 1]
    page.get_by_label("Plot the residual").check()
    assert readings(page) == [0.1]
    page.get_by_label("Column").select_option("ball.z")
    assert readings(page) == [0]
    chart = page.locator(".plot svg").bounding_box()
    page.mouse.click(chart["x"] + chart["width"] - 12, chart["y"] + 40)
    assert clock(page) > 0.95
    page.get_by_role("button", name="Add a plot").click()
    page.get_by_label("Remove this plot").first.click()
    assert page.get_by_label("Column").input_value() == "ball.x"

    before = picture(page)
    page.locator("canvas").drag_to(page.locator("canvas"), target_position={"x": 100, "y": 250})
    assert picture(page) != before
    page.get_by_role("button", name="Reset view").click()
    assert picture(page) == before

    scrub(page, 0)
    page.get_by_label("Speed").select_option("0.02")
    page.get_by_role("button", name="Play").click()
    expect(page.locator("output")).not_to_have_text("0.000 s")
    page.get_by_role("button", name="Pause").click()
    stopped = clock(page)
    picture(page)
    assert 0 < clock(page) == stopped < 0.2


def test_the_keyboard_works_and_a_phone_fits(glides, open_page):
    page = open_page(glides)
    for key in ("]", "Shift+ArrowRight", "ArrowLeft"):
        page.keyboard.press(key)
    assert clock(page) == 0.45 and readings(page) == [1, 0.9]
    for key in "dw+":
        before = picture(page)
        page.keyboard.press(key)
        assert picture(page) != before, key
    page.keyboard.press(" ")
    expect(page.get_by_role("button", name="Pause")).to_be_visible()
    page.keyboard.press(" ")
    fits_a_phone(page)


def test_names_stay_text(tmp_path, open_page):
    body, column = "<img src=x onerror=alert(1)>", "</script><!--<b>__proto__"
    rig = {"kind": "abstract", "coordinates": [f"{body}.angle"]}
    (tmp_path / "<i>.yaml").write_text(json.dumps({"bodies": {"rig": rig}}))
    save(tmp_path / "<b>&amp;.csv", t=[0, 1], **{f"{body}.angle": [0, 1], column: [2, 3]})
    visviva(tmp_path, "view", "<i>.yaml", "<b>&amp;.csv", "-o", "a.html")
    page = open_page(tmp_path / "a.html")
    assert page.locator("header").inner_text().split() == ["<i>.yaml", "<b>&amp;.csv"]
    assert page.get_by_label("Column").first.locator("option").all_inner_texts() == [
        f"{body}.angle (rad)",
        column,
    ]
    assert page.locator("img, b, i, canvas").count() == 0


def fit_swings(folder, bob, force):
    """Ten runs of x'' = -25 x with 1 mm of noise. The end of run 7 is 5 cm off."""
    bodies = {"bob": {"kind": "particle", **bob}}
    scene = {"dimensions": 2, "gravity": 0, "bodies": bodies, "forces": {"pull": force}}
    (folder / "scene.yaml").write_text(json.dumps(scene))
    t, run = np.tile(np.linspace(0, 1, 41), 10), np.repeat(np.arange(10), 41)
    noise = np.random.default_rng(0).normal(0, 1e-3, (2, 410))
    x = np.cos(5 * t + run) + noise[0] + 0.05 * ((run == 7) & (t > 0.9))
    save(
        folder / "runs.csv",
        trajectory=run,
        t=t,
        **{"bob.x": x, "bob.y": np.sin(5 * t) / 2 + noise[1]},
    )
    return visviva(folder, "fit", "scene.yaml", "runs.csv", "-o", "fit.yaml", "--report", "a.html")


def test_the_report_gives_the_verdict(tmp_path, open_page):
    """Only the ratio of stiffness to mass can be found, and nothing touches the bob."""
    spring = {"kind": "spring", "between": ["world", "bob"], "stiffness": {"fit": 40}, "length": 0}
    fit = fit_swings(tmp_path, {"mass": {"fit": 2}, "shape": {"sphere": {"fit": 0.05}}}, spring)
    page = open_page(tmp_path / "a.html")
    for name, parameter in fit["parameters"].items():
        heading = page.get_by_role("rowheader", name=name, exact=True)
        expect(page.get_by_role("row").filter(has=heading)).to_contain_text(parameter["reason"])
    correlations = page.get_by_label("Correlations").locator("td").all_inner_texts()
    assert sorted(correlations) == ["0.00", "0.00", "1.00"]
    tile = page.locator(".tile", has_text="Position error, held out").inner_text()
    after, before = map(float, re.findall(r"([\d.]+) mm", tile))
    assert 1 < after < 5 and before > 50
    for title in ("Position error", "Typical residual", "bob position"):
        path = page.get_by_role("img", name=title).first.locator(".series").last
        assert path.get_attribute("d").count("L") > 2, title
    page.locator("section", has_text="Worst trajectories").get_by_role("button").first.click()
    assert page.get_by_label("Trajectory", exact=True).input_value() == "7"
    fits_a_phone(page)


def test_the_report_shows_a_learned_energy(tmp_path, open_page):
    fit_swings(tmp_path, {"mass": 2}, {"kind": "potential", "network": {"width": 8, "depth": 1}})
    page = open_page(tmp_path / "a.html")
    expect(page.get_by_role("img", name="forces.pull (J)")).to_have_count(2)
    for chart in json.loads(page.locator("#description").text_content())["verdict"]["energies"]:
        true = 25 * np.square(chart["x"])
        assert np.abs(chart["after"] - true).max() < 0.05 * true.max()
