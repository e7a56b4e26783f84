"""What all plots share: axes, colours, and names that stay text."""

from collections.abc import Sequence
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure

# Okabe and Ito's colours, which stay apart under colour blindness.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000", "#999999")
_DASHES = ("-", "--", ":", "-.")
_MARKERS = "os^Dv<>P"


def axes(ax: Axes | None, size: tuple[float, float] = (6.4, 4.4)) -> Axes:
    """The given axes, or those of a new figure."""
    if ax is not None:
        return ax
    import matplotlib.pyplot as plt

    return plt.subplots(figsize=size, layout="constrained")[1]


def line_style(index: int) -> dict[str, Any]:
    """The colour and dashes of the line with this number."""
    turn, colour = divmod(index, len(COLOURS))
    return {"color": COLOURS[colour], "linestyle": _DASHES[turn % len(_DASHES)]}


def marker_style(index: int) -> dict[str, Any]:
    """The markers of the suite with this number."""
    marker = _MARKERS[index % len(_MARKERS)]
    return {"color": line_style(index)["color"], "marker": marker, "s": 22, "alpha": 0.8}


def label(name: Any, width: int = 48) -> str:
    """A user's name as matplotlib must be given it, lest `$` start a formula."""
    text = "".join(c if c.isprintable() else " " for c in str(name))
    if len(text) > width:
        text = f"{text[: width // 2]}…{text[-width // 2 + 1 :]}"
    return text.replace("$", r"\$")


def problem_title(ax: Axes, name: str) -> None:
    """A long name is set smaller, so that it fits a report's panel."""
    ax.set_title(label(name), size="small" if len(name) > 30 else "large")


def legend(ax: Axes | Figure, handles: Sequence[Any], names: Sequence[Any], **options: Any) -> None:
    """A legend that keeps names with a leading underscore, which matplotlib would drop."""
    box = ax.legend(handles, ["-"] * len(names), **{"fontsize": "small", **options})
    for text, name in zip(box.get_texts(), names, strict=True):
        text.set_text(label(name))
