"""Uses report.html as a reader would: reader.py use|hostile|large PAGE"""

import sys
from pathlib import Path

from browser import Browser

FINDINGS = ".finding > summary .ref"


def same(got: object, wanted: object) -> None:
    assert got == wanted, f"got {got!r}, wanted {wanted!r}"


def search(browser: Browser, words: str) -> list[str]:
    browser.click("[type=reset]")
    browser.click("[type=search]")
    browser.call("Input.insertText", text=words)
    return browser.visible(FINDINGS)


def fits(browser: Browser) -> None:
    browser.evaluate("document.querySelectorAll('details').forEach((e) => (e.open = true))")
    overflow = "document.documentElement.scrollWidth - document.documentElement.clientWidth"
    same(browser.evaluate(overflow), 0)


def filter_and_follow(browser: Browser, page: Path) -> None:
    browser.open(page)
    assert browser.evaluate("document.querySelector('.standing').getBoundingClientRect().bottom") < 800
    same(len(browser.visible(".next a")), 3)
    same(len(browser.visible(FINDINGS)), 11)
    browser.click("[value=control-gap]")
    same(browser.visible(FINDINGS), ["terms/1", "terms/2"])
    same(browser.visible("#shown"), ["2 of 11 findings are shown; the filters hide the others."])
    browser.save(Path("filtered.pdf"), "Page.printToPDF")

    same(search(browser, "PRIVILEGED builder"), ["terms/1"])
    same(browser.visible(".origin"), [])
    browser.click(".finding > summary")
    browser.click(".origin a")
    Path("origin").write_text(browser.visible(".origin")[0])
    Path("source").write_text(browser.visible("#sources tr:target")[0])

    # A link to a finding that the filters hide must still arrive.
    browser.click("#plan a[href='#finding-4']")
    same(browser.visible(".finding[open]:target .ref"), ["terms/4"])


def use_keyboard(browser: Browser, page: Path) -> None:
    browser.open(page, dark=True)
    same(browser.evaluate("getComputedStyle(document.body).backgroundColor"), "rgb(18, 22, 28)")
    for key in ("Tab", "Enter", "Tab", "Tab", " "):
        browser.press(key)
    same(browser.visible(FINDINGS), ["terms/3", "terms/11"])
    for _ in range(20):
        if browser.evaluate("document.activeElement.tagName") != "SUMMARY":
            browser.press("Tab")
    browser.press("Enter")
    same(browser.visible(".finding[open] .ref"), ["terms/3"])


def use(browser: Browser, page: Path) -> None:
    filter_and_follow(browser, page)
    use_keyboard(browser, page)
    same(browser.visible(".chain .verdict")[5], "Contradicted")
    same(browser.visible(".boundary .verdict"), ["reached", "denied", "incomplete", "reached"])

    browser.open(page, width=360)
    same(len(browser.visible(".chain > svg")), 1)
    fits(browser)

    browser.open(page, scripts=False)
    same(browser.visible("input, button, select"), [])
    browser.click(".finding > summary")
    same(len(browser.visible(".origin")), 1)
    browser.save(Path("unscripted.pdf"), "Page.printToPDF")


def hostile(browser: Browser, page: Path) -> None:
    browser.open(page, width=360)
    assert "<script>alert(1)</script>" in browser.visible("h1")[0]
    same(browser.evaluate("document.querySelectorAll('script, img, [onfocus]').length"), 1)
    fits(browser)


def large(browser: Browser, page: Path) -> None:
    browser.open(page)
    same(len(browser.visible(FINDINGS)), 1000)
    same(search(browser, "number_777"), ["big/777"])
    browser.click(".finding > summary")
    assert "pod-1234" in browser.visible(".leads li")[0]


def main(scenario: str, name: str) -> None:
    page = Path(name).resolve()
    with Browser() as browser:
        {"use": use, "hostile": hostile, "large": large}[scenario](browser, page)
        same(browser.errors, [])
        same({url.split("#")[0] for url in browser.requests}, {page.as_uri()})


if __name__ == "__main__":
    main(*sys.argv[1:])
