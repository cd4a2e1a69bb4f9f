"""Which of a fit's figures the data determine, and what would determine the rest."""

from collections.abc import Iterator

import numpy as np

from greenctl.studies.counters.calibration import fit as model
from greenctl.studies.counters.calibration.report import Figure, RadioFit
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.support.wording import listed, quoted

_WIDEST_INTERVAL = 0.25
"""A figure counts as determined if its 95% interval is within this share of the radio's power."""
_UNMETERED = "no metered station has this radio"
_ENTANGLED = "the data cannot tell it from other figures"
_UNCERTAIN = "too uncertain: too few stations, or too little variation"
_FLAT = "energy does not rise with load"
_NEGATIVE = "the fit is negative: check the cells' radios"
_REMEDIES = {
    _UNMETERED: "add the energy of a station that has it",
    _ENTANGLED: "add stations with another mix of radios, or give radios that always occur"
    " together one name, to fit their mean; the load must also vary",
    _UNCERTAIN: "add more stations or days, with both quiet and busy hours",
    _FLAT: "see that both exports use the same clock and station names",
    _NEGATIVE: "see that the inventory gives each cell the right radio",
}


class FittedFigures:
    """Reads figures out of a fit, in watts."""

    def __init__(self, fleet: Fleet, result: model.RadioModel, relative: bool) -> None:
        self._fleet, self._result = fleet, result
        self._mean_power = result.measured.sum() / result.periods.sum()
        self.watts, self.notes = 1.0, list[str]()
        self._has_scale = not relative
        for number, name in enumerate(result.radios if relative else ()):
            first = number * result.per_radio
            active, ci95 = self._sum(first + model.IDLE, first + model.LOAD)
            if ci95 < _WIDEST_INTERVAL * active:
                self.watts, self._has_scale = fleet.scenario.radios[name].active_w / active, True
                self.notes.append(
                    "The energy is relative, so only ratios are fitted:"
                    f" `active_w` of {quoted(name)} is kept, and sets the scale."
                )
                break

    def of_radio(self, number: int) -> RadioFit:
        result = self._result
        radio, first = self._fleet.scenario.radios[result.radios[number]], number * result.per_radio
        idle, load, off = first + model.IDLE, first + model.LOAD, first + model.OFF
        active = self._figure(radio.active_w, (idle, load), _UNMETERED)
        awake = self._figure(radio.awake_w, (idle,), _UNMETERED, load)
        if active.fitted is not None and awake.fitted is not None and active.fitted < awake.fitted:
            active = Figure(stated=radio.active_w, undetermined=_FLAT)
        modes = {
            mode: self._figure(None, (first + model.MODES + place,), "never in use", idle, load)
            for place, mode in enumerate(self._fleet.readings.saving_modes)
        }
        muted = Figure(stated=radio.muted_w, undetermined="counters do not show a muted cell")
        shut_down = self._figure(radio.off_w, (off,), "no carrier was off", idle, load)
        return RadioFit(
            active_w=_not_negative(active),
            idle_w=_not_negative(awake),
            muted_w=None if radio.muted_w is None else muted,
            off_w=_not_negative(shut_down)
            if result.in_use[off] or radio.off_w is not None
            else None,
            saving_modes_w=modes or None,
        )

    def overhead(self) -> Figure:
        hidden = "the data do not tell it from `idle_w` and `off_w`, which include it"
        return self._figure(None, (model.OVERHEAD,), hidden, model.IDLE, model.LOAD)

    def _sum(self, *figures: int) -> tuple[float, float]:
        fit, chosen = self._result.fit, list(figures)
        variance = fit.covariance[np.ix_(chosen, chosen)].sum()
        return float(fit.figures[chosen].sum()), float(1.96 * np.sqrt(max(variance, 0)))

    def _figure(
        self, stated: float | None, parts: tuple[int, ...], if_unused: str, *rest: int
    ) -> Figure:
        """Return the sum of `parts`. With the `rest` of the radio's figures, it is to be judged."""
        value, ci95 = self._sum(*parts)
        if not self._result.in_use[parts[0]]:
            reason = if_unused
        elif ci95 > 10 * self._mean_power:
            reason = _ENTANGLED
        elif ci95 > _WIDEST_INTERVAL * max(
            abs(value), min(self._sum(*parts, *rest)[0], self._mean_power)
        ):
            reason = _UNCERTAIN
        elif not self._has_scale:
            reason = "relative energy needs one `active_w` that is determined"
        else:
            return Figure(stated=stated, fitted=value * self.watts, ci95=ci95 * self.watts)
        return Figure(stated=stated, undetermined=reason)


def _not_negative(figure: Figure) -> Figure:
    if figure.fitted is None or figure.ci95 is None or figure.fitted >= 0:
        return figure
    if figure.fitted + figure.ci95 >= 0:
        return figure.model_copy(update={"fitted": 0.0})
    return Figure(stated=figure.stated, undetermined=_NEGATIVE)


def next_steps(radios: dict[str, RadioFit]) -> Iterator[str]:
    for reason, remedy in _REMEDIES.items():
        names = [
            n
            for n, r in radios.items()
            if reason in (r.active_w.undetermined, r.idle_w.undetermined)
        ]
        if names:
            yield f"To fit {listed(names)}: {remedy}."
