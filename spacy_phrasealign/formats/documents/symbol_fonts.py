"""What the codes of symbol fonts stand for."""

PRIVATE_START = 0xF000  # a file may store a symbol's code here, or as it is


def _from(code: int, characters: str) -> dict[int, str]:
    return dict(enumerate(characters, code))


CHARACTERS = {
    "symbol": _from(0x21, "!∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_")
    | _from(0x60, "‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼")
    | _from(0xA0, "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉")
    | _from(0xD0, "∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊⟨®©™∑⎛⎜⎝⎡⎢⎣⎧⎨⎩⎪")
    | _from(0xF1, "⟩∫⌠⎮⌡⎞⎟⎠⎤⎥⎦⎫⎬⎭"),
    # Of the pictographic fonts, the signs that documents use. Any other is fingerprinted.
    "wingdings": {0x22: "✂", 0x28: "☎", 0x2A: "✉", 0x76: "❖", 0x78: "⌧", 0xAB: "★", 0xD8: "➢"}
    | _from(0x43, "👍👎☜☞☝☟")
    | _from(0x4A, "☺😐☹")
    | _from(0x6C, "●❍■□")
    | _from(0x71, "❑❒")
    | _from(0x80, "⓪①②③④⑤⑥⑦⑧⑨⑩⓿❶❷❸❹❺❻❼❽❾❿")
    | _from(0xA7, "▪☐")
    | _from(0xDF, "←→↑↓")
    | _from(0xEF, "⇦⇨⇧⇩⬄⇳")
    | _from(0xFB, "✗✓☒☑"),
    "wingdings 2": _from(0x4F, "✗✓") | {0x52: "☑", 0x54: "☒", 0xA3: "☐"},
}
