"""The README's chart of accuracy against speed."""

from __future__ import annotations

from pathlib import Path

from matplotlib.figure import Figure


def draw(results: dict[str, tuple[float, int, dict[str, float]]], path: Path) -> None:
    figure = Figure(figsize=(6.4, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, (seconds, characters, notes) in results.items():
        point, colour = (
            (characters / seconds / 1e6, notes["f1"]),
            "C3" if name == "fastcws" else "0.35",
        )
        axes.plot(*point, "o", color=colour, markersize=8)
        label = f"{name}\n{notes['crossing']:.1f} crossing"
        axes.annotate(label, point, (0, 9), textcoords="offset points", ha="center", color=colour)
    axes.set(xscale="log", xlabel="Million characters a second (one thread, lines of 50)")
    axes.set(
        ylabel="Mean word F1, six test sets", title="Crossing words are per 1,000; fewer is better"
    )
    axes.title.set(fontsize=9, color="0.35")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.margins(0.15, 0.25)
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(color="0.92")
    figure.savefig(path, dpi=130)
