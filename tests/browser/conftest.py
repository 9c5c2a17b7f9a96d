import pytest
from playwright.sync_api import sync_playwright


@pytest.fixture(scope="session")
def browser():
    with sync_playwright() as playwright:
        flags = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
        yield playwright.chromium.launch(executable_path="/usr/bin/chromium", args=flags)


@pytest.fixture(scope="session")
def tabs(browser):
    """One context, so that pages share compiled shaders. They start paused."""
    return browser.new_context(viewport={"width": 900, "height": 600}, reduced_motion="reduce")


@pytest.fixture
def open_page(tabs):
    """Opens a file. The test fails if the page logs an error, or asks for anything else."""
    page, faults, files = tabs.new_page(), [], []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.stack))
    page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    page.on("request", lambda request: request.url in files or faults.append(request.url))

    def open_file(path):
        files.append(path.as_uri())
        page.goto(path.as_uri())
        if page.locator("canvas").count():
            page.get_by_role("button", name="Reset view").wait_for()
        return page

    yield open_file
    page.close()
    assert faults == []
