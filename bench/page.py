"""How long a page takes to open in Debian's Chromium. Usage: python bench/page.py PAGE.html"""

import statistics
import sys
from pathlib import Path

from playwright.sync_api import sync_playwright

# In s from the start of navigation. Reading a pixel waits for the scene to be drawn.
MOMENTS = """async () => {
    while (!document.querySelector(".stage button")) await new Promise(requestAnimationFrame);
    await new Promise((done) => requestAnimationFrame(() => setTimeout(done)));
    document.querySelector("canvas").toDataURL();
    const drawn = performance.now();
    let painted;
    while (!(painted = performance.getEntriesByName("first-contentful-paint")[0]))
        await new Promise(requestAnimationFrame);
    const loaded = performance.getEntriesByType("navigation")[0].loadEventEnd;
    return [loaded, painted.startTime, drawn].map((ms) => ms / 1000);
}"""


def main(path: Path) -> None:
    runs = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path="/usr/bin/chromium")
        for _ in range(5):
            page = browser.new_page(reduced_motion="reduce")
            page.goto(path.resolve().as_uri())
            runs.append(page.evaluate(MOMENTS))
            page.close()
    print(f"{path.stat().st_size / 1e6:.1f} MB; the median of {len(runs)} fresh tabs:")
    for k, name in enumerate(["loaded", "first painted", "3D view drawn"]):
        print(f"  {name}: {statistics.median(run[k] for run in runs):.2f} s")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
