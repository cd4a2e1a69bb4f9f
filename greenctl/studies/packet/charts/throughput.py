"""What each policy leaves of the users' throughput."""

from collections.abc import Mapping

import numpy as np
from matplotlib.figure import Figure

from greenctl.reporting.chart import GREY, HALF, Chart, colour, columns, legend


def user_throughputs(curves: Mapping[str, list[float]], least_mbps: float | None = None) -> Chart:
    """`curves` holds each policy's Mbit/s at evenly spaced percentiles of the users."""
    shares = {name: np.linspace(0, 100, len(curve)).round(6) for name, curve in curves.items()}

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        keys = [
            (axes.plot(curve, shares[name], color=colour(index))[0], name)
            for index, (name, curve) in enumerate(curves.items())
        ]
        keys.append((axes.axhline(5, color=GREY, ls="--", lw=1), "slowest 5%"))
        if least_mbps:
            keys.append((axes.axvline(least_mbps, color="k", ls=":", lw=1), "QoS limit"))
        axes.set(xlabel="Throughput (Mbit/s)", ylabel="Users with less (%)", ylim=(0, 100))
        axes.set_xlim(left=0)
        legend(figure, keys)

    rows = (
        (name, share, mbps)
        for name, curve in curves.items()
        for share, mbps in zip(shares[name].tolist(), curve, strict=True)
    )
    return Chart(
        "throughput",
        "User-perceived throughput",
        "Each user's mean of a file's size over its delay. A user whom no cell covers has 0.",
        columns(("policy", "users_pct", "throughput_mbps"), rows),
        draw,
        HALF,
    )
