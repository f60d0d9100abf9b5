"""The picture of the throughput figures."""

from collections.abc import Sequence
from pathlib import Path

from matplotlib.figure import Figure

from .figures import Row


def plot(rows: Sequence[Row], path: Path) -> None:
    groups: dict[str, dict[str, Row]] = {}
    for row in rows:
        group, found, contender = row.name.partition(", moves/s: ")
        if found:
            groups.setdefault(group, {})[contender] = row
    heights = [len(bars) for bars in groups.values()]
    figure = Figure(figsize=(8, 0.27 * sum(heights) + 0.7 * len(groups) + 0.4), layout="constrained")
    for axes, (title, bars) in zip(
        figure.subplots(len(groups), squeeze=False, height_ratios=heights)[:, 0], groups.items(), strict=True
    ):
        medians = [row.median for row in bars.values()]
        spread = [
            [row.median - min(row.values) for row in bars.values()],
            [max(row.values) - row.median for row in bars.values()],
        ]
        colours = ["#e8a800" if name.startswith("Frenzy") else "#7d88bd" for name in bars]
        axes.barh(list(bars), medians, xerr=spread, color=colours)
        axes.invert_yaxis()
        axes.set_title(title, loc="left")
        axes.spines[["top", "right"]].set_visible(False)
    figure.supxlabel("moves a second: median and range")
    figure.savefig(path, dpi=100)
