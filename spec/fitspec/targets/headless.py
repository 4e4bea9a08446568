"""The worker's Matplotlib backend. It draws nothing on a screen and never waits."""

from typing import Any

from matplotlib.backends.backend_agg import FigureCanvasAgg


class FigureCanvas(FigureCanvasAgg):
    """A canvas on which `pause`, `ginput` and `waitforbuttonpress` return at once."""

    def start_event_loop(self, timeout: float = 0) -> None:
        """There are no events to wait for."""

    def print_figure(self, *args: Any, **kwargs: Any) -> None:
        """A saved picture would only be thrown away."""

    def draw_idle(self, *args: Any, **kwargs: Any) -> None:
        """Nobody is looking."""


def show(*, block: bool | None = None) -> None:
    """Close the figures, as a user would, so that thousands of calls do not pile them up."""
    from matplotlib import pyplot

    if block is not False:
        pyplot.close("all")
