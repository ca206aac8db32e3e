"""Uses report.html as a reader would: reader.py use|explore|hostile|large|legible|summary PAGE..."""

import json
import re
import sys
import unicodedata
from collections.abc import Callable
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


def fits_every_width(browser: Browser) -> None:
    for width in (390, 970, 1024, 1400):
        browser.resize(width)
        fits(browser)
        scrolled = """[...document.querySelectorAll('figure, table')]
          .filter((e) => e.scrollWidth > e.parentElement.clientWidth + 1).length"""
        same((width, browser.evaluate(scrolled)), (width, 0))


def letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFKC", text).casefold().split())


def prints_all_that_it_shows(browser: Browser, path: Path) -> str:
    """Prints the page as it is, and then looks there for each text that it can be opened to show."""
    printed = browser.printed(path)
    paper = letters(re.sub(r"(?m)^\f?\d+ of \d+$", "", printed))
    texts = browser.evaluate(
        """(() => {
          document.querySelector("form")?.reset();
          document.querySelectorAll("details").forEach((e) => (e.open = true));
          const controls = "nav, form, .skip, .further > summary, #retest thead";
          return [...document.body.querySelectorAll("*")]
            .filter((e) => e.checkVisibility() && !e.closest(controls))
            .flatMap((e) => [...e.childNodes].filter((node) => node instanceof Text))
            .map((node) => node.data);
        })()"""
    )
    assert len(texts) > 20
    same([text for text in texts if letters(text) not in paper], [])
    return printed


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
    assert any(text.startswith("Fix pods.yaml:") for text in browser.visible(".leads p"))
    same([text.split(":")[0] for text in browser.visible(".counts li")], ["terms"])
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


def place(browser: Browser) -> object:
    """What the reader sees: how far down, under which filters, and with what opened."""
    fields = "[...new FormData(document.forms[0])]"
    return (
        browser.evaluate(f"[Math.round(scrollY), {fields}]"),
        browser.visible(FINDINGS),
        browser.visible(".finding[open] .ref"),
    )


def follow(browser: Browser, link: str) -> object:
    """Clicks a link, and gives the place that the reader left."""
    browser.evaluate(
        f"""[...document.querySelectorAll({json.dumps(link)})]
          .find((e) => e.checkVisibility()).scrollIntoView({{ block: "center" }})"""
    )
    left = place(browser)
    browser.click(link)
    assert place(browser) != left
    return left


def go_back_and_reload(browser: Browser, page: Path) -> None:
    browser.open(page)
    browser.click(".examples a[href='#finding-2']")
    same(search(browser, "privileged builder"), ["terms/1"])
    browser.click("[value=control-gap]")
    browser.choose("scheme", "terms")
    browser.click(".finding > summary")
    at_finding = follow(browser, ".origin a")
    at_source = place(browser)
    browser.go(-1)
    same(place(browser), at_finding)
    browser.go(1)
    same(place(browser), at_source)
    browser.reload()
    same(place(browser), at_source)
    same(browser.visible(FINDINGS), ["terms/1"])

    # The filters hide this finding. The second time, the address is already that of the link.
    for _ in range(2):
        at_plan = follow(browser, "#plan a[href='#finding-4']")
        same(browser.visible(".finding[open]:target .ref"), ["terms/4"])
        browser.go(-1)
        same(place(browser), at_plan)
        browser.go(1)


def follow_the_maps(browser: Browser, page: Path) -> None:
    for width in (390, 1400):
        browser.open(page, width=width)
        for link, ref, name in (
            (".boundary .bad a", "terms/2", "process: signal"),
            ("#boundary td a", "terms/2", "process: signal"),
            (".chain .bad a", "terms/1", "Approval → Tag"),
        ):
            browser.click(link)
            same(browser.visible(".finding[open]:target .ref"), [ref])
            assert browser.visible(":target a[href^='#action-']")
            same(search(browser, name), [ref])


def filter_by_owner_and_scheme(browser: Browser, page: Path) -> None:
    result = json.loads(page.with_name("result.json").read_text())
    concerns: dict[str, set[str]] = {}
    for finding in result["findings"]:
        ref = f"{finding['scheme']}/{finding['requirement']}"
        concerns.setdefault(finding["owner"], set()).add(ref)
    owners_of_findings = set(concerns)
    for request in result["requests"]:
        concerns.setdefault(request["owner"], set()).update(request["blocks"])
    assert set(concerns) > owners_of_findings, "no owner is only in the plan"

    def tiles_count_what_is_shown() -> None:
        badges = browser.visible(".finding > summary .badge.marked")
        counts = [str(badges.count(label)) for label in browser.visible(".tally .marked")]
        same(browser.visible(".tally .matching"), counts)

    browser.open(page)
    for owner, refs in concerns.items():
        browser.choose("owner", owner)
        same(set(browser.visible(FINDINGS)), refs)
        tiles_count_what_is_shown()
    browser.choose("owner", "Runtime owner")
    browser.click("#asked a")
    same(browser.visible(":target"), ["Owner: Runtime owner"])
    same(search(browser, "runbook"), ["terms/7"])
    tiles_count_what_is_shown()
    browser.click("[type=reset]")
    browser.choose("scheme", "extra")
    same(browser.visible(FINDINGS), ["extra/1"])
    tiles_count_what_is_shown()


def explore(browser: Browser, page: Path) -> None:
    go_back_and_reload(browser, page)
    follow_the_maps(browser, page)
    filter_by_owner_and_scheme(browser, page)
    printed = prints_all_that_it_shows(browser, Path("whole.pdf"))
    assert "/usr/bin/nc" in printed and "It is the usual route." in printed

    # Each list that is cut short opens to its last item.
    assert any("isolation.n40" in text for text in browser.visible(".further li"))
    same(browser.visible(".further .origin:only-of-type")[0], "tests.xml:5, 6, 7")
    fits_every_width(browser)


def hostile(browser: Browser, page: Path) -> None:
    attack = '<img src=x onerror=alert(4)>"]%'
    browser.open(page, width=360, fragment=f"#{attack}")
    same(search(browser, "<script>alert(1)") != [], True)
    same(search(browser, attack), [])
    browser.reload()
    same(browser.evaluate("document.forms[0].words.value"), attack)
    browser.click("[type=reset]")
    assert "<script>alert(1)</script>" in browser.visible("h1")[0]
    same(browser.evaluate("document.querySelectorAll('script, img, [onfocus]').length"), 1)
    fits(browser)


def large(browser: Browser, page: Path) -> None:
    browser.open(page)
    same(len(browser.visible(FINDINGS)), 1000)
    same(search(browser, "number_777"), ["big/777"])
    browser.click(".finding > summary")
    assert "pod-1234" in browser.visible(".leads li")[0]

    # No finding names this pod, but each covers it.
    browser.click(".leads a[href='#targets']")
    browser.click("#targets summary")
    same(len(browser.visible("#targets .names li")), 1500)
    same(len(search(browser, "pod-1499")), 1000)
    same(browser.visible("#matched .names"), ["pod-1499/agent"])
    assert "runtime.not-privileged" in browser.visible("#matched p:has(.good)")[0]
    assert "not findings" in browser.visible("#matched + p")[0]
    same(search(browser, "pod-1500"), [])
    same(browser.visible("#matched + p"), [])
    assert "That is not a pass" in browser.visible("#shown")[0]


def legible(browser: Browser, page: Path) -> None:
    """No long text is squeezed into a column of a word or two, on screen or on A4 paper."""
    squeezed = """[...document.querySelectorAll('td')]
      .filter((e) => e.checkVisibility() && e.innerText.length > 90 && e.clientWidth < 120)
      .map((e) => `${e.closest('section').id}: ${e.dataset.title}`)"""
    browser.open(page)
    fits_every_width(browser)
    for media, width in (("screen", 1024), ("print", 688)):
        browser.call("Emulation.setEmulatedMedia", media=media)
        browser.resize(width)
        fits(browser)
        same((media, browser.evaluate(squeezed)), (media, []))


def summary(browser: Browser, *pages: Path) -> None:
    for page in pages:
        browser.open(page)
        page.with_suffix(".txt").write_text(prints_all_that_it_shows(browser, page.with_suffix(".pdf")))
        same(browser.evaluate("[...document.images].filter((e) => !e.naturalWidth).length"), 0)
        fits_every_width(browser)


SCENARIOS: list[Callable[..., None]] = [use, explore, hostile, large, legible, summary]


def main(scenario: str, *names: str) -> None:
    pages = [Path(name).resolve() for name in names]
    with Browser() as browser:
        {play.__name__: play for play in SCENARIOS}[scenario](browser, *pages)
        same(browser.errors, [])
        fetched = {url.split("#")[0] for url in browser.requests if not url.startswith("data:")}
        same(fetched, {page.as_uri() for page in pages})


if __name__ == "__main__":
    main(*sys.argv[1:])
