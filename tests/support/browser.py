"""Ways to press something in a browser."""

import pytest
from playwright.sync_api import expect

phone = pytest.mark.screen(viewport={"width": 390, "height": 760}, has_touch=True)


def press(page, name):
    page.wait_for_load_state()
    inside = page.get_by_role("dialog") if page.locator("dialog[open]").count() else page
    inside.get_by_role("button", name=name, exact=True).click()


def by_mouse(page, target):
    target.click()


def by_touch(page, target):
    target.tap()


def by_keyboard(page, target):
    expect(target).to_be_enabled()
    for _ in range(60):
        if target.evaluate("(node) => node === document.activeElement"):
            return page.keyboard.press("Space" if target.get_attribute("type") == "checkbox" else "Enter")
        page.keyboard.press("Tab")
    raise AssertionError(f"Tab never reaches {target}")


each_way = pytest.mark.parametrize("use", [by_mouse, by_keyboard, pytest.param(by_touch, marks=phone)])
