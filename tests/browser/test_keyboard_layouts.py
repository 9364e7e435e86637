import re
from pathlib import Path

from playwright.sync_api import expect

from tests.browser.editor import begin, chosen
from tests.support.genomes import drafted, paper_with_text

CTRL, META, SHIFT = 2, 4, 8
US = "qwertyuiopasdfghjklzxcvbnm"
RUSSIAN, GREEK = "йцукенгшщзфывапролдячсмить", ";ςερτυθιοπασδφγηξκλζχψωβνμ"
# AZERTY and Dvorak, in the same places.
LATIN = ["azertyuiopqsdfghjklwxcvbn,", "',.pyfgcrlaoeuidhtn;qjkxbm"]
# What a layout sends, where the key lies, whether Shift is down, and the shortcut that is meant. In this order.
PRESSES = [
    # Russian
    ("ь", "KeyM", False, "m"),
    ("С", "KeyC", True, "c"),
    ("ю", "Period", False, "."),
    ("Ю", "Period", True, ">"),
    ("б", "Comma", False, ","),
    ("х", "BracketLeft", False, "["),
    ("ъ", "BracketRight", False, "]"),
    ("+", "Equal", True, "+"),
    (",", "Slash", True, "?"),
    ("?", "Digit7", True, "?"),
    (".", "Slash", False, "/"),
    # Greek, Hebrew and Persian
    ("μ", "KeyM", False, "m"),
    (";", "KeyQ", False, "q"),
    ("Dead", "KeyW", True, "w"),
    ("'", "KeyW", False, "w"),
    ("۳", "Digit3", False, "3"),
    # A Chinese input method
    ("？", "Slash", True, "?"),
    ("、", "Slash", False, "/"),
    ("。", "Period", False, "."),
    ("》", "Period", True, ">"),
    ("【", "BracketLeft", False, "["),
    ("ｍ", "KeyM", False, "m"),
    # AZERTY, Dvorak, German and Turkish
    ("a", "KeyQ", False, "a"),
    (",", "KeyM", False, ","),
    ("1", "Digit1", True, "1"),
    ("§", "Slash", True, "§"),
    ("'", "KeyQ", False, "'"),
    (";", "KeyZ", False, ";"),
    ("z", "KeyY", False, "z"),
    ("ö", "Semicolon", False, "ö"),
    (".", "Slash", False, "."),
    ("Enter", "NumpadEnter", False, "enter"),
]


def send(page, key, code, modifiers=0, **more):
    """Playwright's own keyboard knows only the US layout."""
    session = page.context.new_cdp_session(page)
    event = {"key": key, "code": code, "modifiers": modifiers, **more}
    text = "" if modifiers & ~SHIFT or len(key) > 1 else key
    session.send("Input.dispatchKeyEvent", event | {"type": "keyDown", "text": text})
    session.send("Input.dispatchKeyEvent", event | {"type": "keyUp"})


def test_every_key_means_its_shortcut_on_other_layouts(visit, lab):
    presses = [
        (key.upper() if shift else key, f"Key{letter.upper()}", shift, letter)
        for layout in (RUSSIAN, GREEK)
        for letter, key in zip(US, layout, strict=True)
        for shift in (False, True)
    ]
    presses += [(key, f"Key{letter.upper()}", False, key) for row in LATIN for letter, key in zip(US, row, strict=True)]
    meant = visit(lab.ann).evaluate(
        """async (presses) => {
            const { keyOf } = await import(new URL("keyboard.js", document.querySelector("[src*='site.']").src));
            return presses.map(([key, code, shiftKey]) => {
                const event = new KeyboardEvent("keydown", { key, code, shiftKey });
                dispatchEvent(event);
                return keyOf(event);
            });
        }""",
        presses + PRESSES,
    )
    assert meant == [press[-1] for press in presses + PRESSES]


def test_no_script_reads_a_key_on_its_own():
    """The atlas and the manual stand without the editor's scripts. Their keys, such as arrows, are in every layout."""
    reads_key = re.compile(r"""event\.(key|code|keyCode|which)\b|"key(down|up|press)", \(\{[^}]*\b(key|code)\b""")
    scripts = (Path(__file__).parents[2] / "static" / "js").rglob("*.js")
    found = {path.name for path in scripts if reads_key.search(path.read_text())}
    assert found == {"atlas.js", "keyboard.js", "manual-search.js"}


def test_each_screen_hears_other_layouts_but_not_while_typing(visit, lab):
    lab.campaign()
    page = begin(visit(lab.ann))
    send(page, "Process", "KeyM", windowsVirtualKeyCode=229)
    send(page, "λ", "KeyL")
    send(page, "4", "Digit4", SHIFT)
    send(page, "i", "KeyG")
    send(page, "ц", "KeyW")
    send(page, "ь", "KeyM")
    assert chosen(page) == ["mutated", "lost", "inherited"]
    expect(page.locator("#answer [name=rationale]")).to_have_value("ь")
    send(page, "Escape", "Escape", windowsVirtualKeyCode=229)
    expect(page.locator("#answer [name=rationale]")).to_be_focused()
    page.keyboard.press("Escape")
    send(page, ",", "Slash", SHIFT)
    expect(page.locator("#keys")).to_be_visible()

    page = visit(lab.lead, f"/genomes/{drafted(paper_with_text(lab.project)).pk}/edit/")
    page.wait_for_selector(".cursor")
    for key, code, modifiers, count in [("к", "KeyR", 0, 2), ("я", "KeyZ", CTRL, 3), ("Ζ", "KeyZ", META | SHIFT, 2)]:
        send(page, key, code, modifiers)
        expect(page.locator("[data-card]")).to_have_count(count)

    send(page, "й", "KeyQ")
    expect(page.get_by_role("navigation", name="Outline")).to_be_visible()
    page.keyboard.press("Escape")
    send(page, "ю", "Period")
    page.wait_for_function("getSelection().toString()")
    send(page, "μ", "KeyM")
    expect(page.locator("[data-card]")).to_have_count(3)

    page = visit(lab.lead, f"/lineages/{lab.project.lineages.get().pk}/edit/")
    send(page, ".", "Slash")
    expect(page.locator("#q")).to_be_focused()
