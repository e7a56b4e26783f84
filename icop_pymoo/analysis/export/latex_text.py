"""Users' names as text that any LaTeX engine sets, with no package."""

import unicodedata

_ASCII = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    **{char: f"{{{char}}}" for char in "[]*`"},  # They would be arguments of \\, or ligatures.
}
_LETTERS = dict(
    zip("ßøØłŁæÆœŒı", ["ss", "o", "O", "l", "L", "ae", "AE", "oe", "OE", "i"], strict=True)
)
# Greek letters in the order of Unicode. Those that look Latin have no command.
_GREEK = (
    r"A B \Gamma \Delta E Z H \Theta I K \Lambda M N \Xi O \Pi P \Sigma \Sigma T \Upsilon \Phi X "
    r"\Psi \Omega",
    r"\alpha \beta \gamma \delta \varepsilon \zeta \eta \theta \iota \kappa \lambda \mu \nu \xi o "
    r"\pi \rho \varsigma \sigma \tau \upsilon \varphi \chi \psi \omega",
)
_SIGNS = {
    "MICRO SIGN": r"\mu",
    "GREEK LUNATE EPSILON SYMBOL": r"\epsilon",
    "GREEK PHI SYMBOL": r"\phi",
    "MINUS SIGN": "-",
    "PLUS-MINUS SIGN": r"\pm",
    "MULTIPLICATION SIGN": r"\times",
    "MIDDLE DOT": r"\cdot",
    "LESS-THAN OR EQUAL TO": r"\leq",
    "GREATER-THAN OR EQUAL TO": r"\geq",
    "ALMOST EQUAL TO": r"\approx",
    "INFINITY": r"\infty",
    "SQUARE ROOT": r"\surd",
    "RIGHTWARDS ARROW": r"\rightarrow",
    "DEGREE SIGN": r"{}^\circ",
}
_MATHS = {
    **dict(zip(map(chr, range(0x391, 0x3AA)), _GREEK[0].split(), strict=True)),
    **dict(zip(map(chr, range(0x3B1, 0x3CA)), _GREEK[1].split(), strict=True)),
    **{unicodedata.lookup(name): command for name, command in _SIGNS.items()},
}
_PUNCTUATION = {"\u2013": "--", "\u2014": "---", "\u2018": "`", "\u2019": "'", "\u2026": r"\dots{}"}
_ACCENTS = dict(
    zip(
        "\u0300\u0301\u0302\u0303\u0304\u0306\u0307\u0308\u030a\u030b\u030c\u0327",
        "`'^~=u.\"rHvc",
        strict=True,
    )
)


def escape(name: object) -> str:
    r"""A name, as LaTeX.

    Examples:
        >>> print(escape("(μ+λ)-ES_2"))
        (\ensuremath{\mu}+\ensuremath{\lambda})-ES\_2
    """
    return "".join(map(_character, unicodedata.normalize("NFC", str(name))))


def _character(char: str) -> str:
    if not char.isprintable():
        return " "
    if char.isascii():
        return _ASCII.get(char, char)
    if char in _MATHS:
        return f"\\ensuremath{{{_MATHS[char]}}}"
    if char in _LETTERS:
        return f"{{\\{_LETTERS[char]}}}"
    if char in _PUNCTUATION:
        return _PUNCTUATION[char]
    base, *accents = list(unicodedata.normalize("NFD", char))
    if base.isascii() and base.isalpha() and len(accents) == 1 and accents[0] in _ACCENTS:
        return f"\\{_ACCENTS[accents[0]]}{{{base}}}"
    kind = unicodedata.decomposition(char).partition(" ")[0]
    if kind in ("<super>", "<sub>"):
        return f"\\text{kind[1:-1]}script{{{escape(unicodedata.normalize('NFKC', char))}}}"
    # Only XeLaTeX and LuaLaTeX have \Umathchar, and set any script. pdfLaTeX prints the code point.
    return f"\\ifdefined\\Umathchar {char}\\else{{}}U+{ord(char):04X}\\fi{{}}"
