"""Draws a picture's numbers as SVG. No text of the target's goes into a plot."""

import io
from typing import Any

import numpy as np
from matplotlib import style
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.figure import Figure

OWN, RIGHT, DATA = "#1f5fbf", "#f2b155", "#5b6472"
HUGE = 1e100  # Matplotlib cannot scale an axis whose range overflows
_STYLE = {
    "svg.fonttype": "none",
    "svg.hashsalt": "fitspec",  # the same numbers give the same file
    "font.sans-serif": ["DejaVu Sans", "Arial"],
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": DATA,
    "legend.frameon": False,
}


def svg(picture: dict[str, Any], label: str = "this code") -> str:
    """An `<svg>` element. `label` names the target's own curve."""
    with style.context(["default", _STYLE]), np.errstate(all="ignore"):
        if "counts" in picture:
            figure = Figure((4.6, 4.2), layout="constrained")
            _matrix(figure.add_subplot(), np.array(picture["counts"]))
        else:
            panels = picture["panels"]
            figure = Figure((4.6 if len(panels) == 1 else 9.6, 3), layout="constrained")
            for axes, panel in zip(figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True):
                _curves(axes, panel, label)
            figure.axes[0].legend()
        text = io.StringIO()
        figure.savefig(text, format="svg", metadata=dict.fromkeys(["Creator", "Date", "Format", "Type"]))
    return "<svg" + text.getvalue().partition("<svg")[2]


def _curves(axes: Axes, panel: dict[str, Any], label: str) -> None:
    got, expected = np.array(panel["got"], float), np.array(panel["expected"], float)
    got[np.abs(got) > HUGE] = np.nan
    if np.isnan(got).any():
        label += " (overflows or is NaN)"
    axes.plot(panel["x"], expected, color=RIGHT, linewidth=5, label=panel.get("right", "exact"))
    axes.plot(panel["x"], got, ".-" if panel.get("logarithmic") else "-", color=OWN, label=label)
    if "points" in panel:
        axes.plot(*panel["points"], "o", markersize=3, color=DATA, label="data")
    if panel.get("logarithmic"):
        wide = np.fmax.reduce(got) > 20 * expected.min()
        axes.set(xscale="log", yscale="log" if wide else "linear")
        axes.xaxis.set_major_formatter("{x:g}")
        axes.yaxis.set_major_formatter("{x:g}")
    axes.set(xlabel=panel["axes"][0], ylabel=panel["axes"][1], title=panel.get("title", ""))
    if "limits" in panel:
        axes.set_ylim(*panel["limits"])


def _matrix(axes: Axes, counts: Any) -> None:
    axes.pcolormesh(range(10), range(10), counts + 1, cmap="Blues", norm=LogNorm())
    for (true, predicted), count in np.ndenumerate(counts):
        color = "white" if count + 1 > counts.max() ** 0.6 else "black"
        axes.text(predicted, true, str(count), ha="center", va="center", color=color, fontsize=7.5)
    axes.set(xticks=range(10), yticks=range(10), xlabel="predicted digit", ylabel="true digit")
    axes.invert_yaxis()
