import os

import pytest
from playwright.sync_api import sync_playwright

import browsers
from visitor import Visitor, served_table


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        if not ((found := browsers.launch(playwright)) and browsers.AXE.exists()):
            missing = "`npm ci`, for axe-core" if found else "a Chromium that starts"
            refuse = pytest.fail if os.environ.get("CRIB_NEED_BROWSER") else pytest.skip
            refuse(f"They need {missing}.")
        yield found


@pytest.fixture
def visit(crib, browser):
    """Opens the page of a table that is served from this process."""
    visitors = []
    with served_table() as open_table:

        def open_page(*way, **settings):
            visitors.append(Visitor(browser, open_table(), *way, **settings))
            return visitors[-1]

        yield open_page
        for context in browser.contexts:
            context.close()
    assert [error for each in visitors for error in each.errors if "400" not in str(error)] == []
