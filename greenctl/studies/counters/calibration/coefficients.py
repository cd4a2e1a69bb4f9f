"""Which of a fit's coefficients the data determine, and what would determine the rest."""

from collections.abc import Iterator

import numpy as np

from greenctl.studies.counters.calibration import fit as model
from greenctl.studies.counters.calibration.report import Estimate, RadioFit
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.support.wording import listed, quoted

_WIDEST_INTERVAL = 0.25
"""A coefficient is determined if its 95% interval is within this share of the radio's power."""
_UNMETERED = "no metered station has this radio"
_COLLINEAR = "the data cannot tell it from other figures"
_UNCERTAIN = "too uncertain: too few stations, or too little variation"
_FLAT = "energy does not rise with load"
_NEGATIVE = "the fit is negative: check the cells' radios"
_REMEDIES = {
    _UNMETERED: "add the energy of a station that has it",
    _COLLINEAR: "add stations with another mix of radios, or give radios that always occur"
    " together one name, to fit their mean; the load must also vary",
    _UNCERTAIN: "add more stations or days, with both quiet and busy hours",
    _FLAT: "see that both exports use the same clock and station names",
    _NEGATIVE: "see that the inventory gives each cell the right radio",
}


class Coefficients:
    """Reads coefficients out of a fit, in watts."""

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
        active = self._estimate(radio.active_w, (idle, load), _UNMETERED)
        awake = self._estimate(radio.awake_w, (idle,), _UNMETERED, load)
        if active.fitted is not None and awake.fitted is not None and active.fitted < awake.fitted:
            active = Estimate(stated=radio.active_w, undetermined=_FLAT)
        modes = {
            mode: self._estimate(None, (first + model.MODES + place,), "never in use", idle, load)
            for place, mode in enumerate(self._fleet.readings.saving_modes)
        }
        muted = Estimate(stated=radio.muted_w, undetermined="counters do not show a muted cell")
        shut_down = self._estimate(radio.off_w, (off,), "no carrier was off", idle, load)
        return RadioFit(
            active_w=_not_negative(active),
            idle_w=_not_negative(awake),
            muted_w=None if radio.muted_w is None else muted,
            off_w=_not_negative(shut_down)
            if result.in_use[off] or radio.off_w is not None
            else None,
            saving_modes_w=modes or None,
        )

    def overhead(self) -> Estimate:
        hidden = "the data do not tell it from `idle_w` and `off_w`, which include it"
        return self._estimate(None, (model.OVERHEAD,), hidden, model.IDLE, model.LOAD)

    def _sum(self, *coefficients: int) -> tuple[float, float]:
        fit, chosen = self._result.fit, list(coefficients)
        variance = fit.covariance[np.ix_(chosen, chosen)].sum()
        return float(fit.coefficients[chosen].sum()), float(1.96 * np.sqrt(max(variance, 0)))

    def _estimate(
        self, stated: float | None, parts: tuple[int, ...], if_unused: str, *rest: int
    ) -> Estimate:
        """Return the sum of `parts`. Its interval is judged against them and the radio's `rest`."""
        value, ci95 = self._sum(*parts)
        if not self._result.in_use[parts[0]]:
            reason = if_unused
        elif ci95 > 10 * self._mean_power:
            reason = _COLLINEAR
        elif ci95 > _WIDEST_INTERVAL * max(
            abs(value), min(self._sum(*parts, *rest)[0], self._mean_power)
        ):
            reason = _UNCERTAIN
        elif not self._has_scale:
            reason = "relative energy needs one `active_w` that is determined"
        else:
            return Estimate(stated=stated, fitted=value * self.watts, ci95=ci95 * self.watts)
        return Estimate(stated=stated, undetermined=reason)


def _not_negative(estimate: Estimate) -> Estimate:
    if estimate.fitted is None or estimate.ci95 is None or estimate.fitted >= 0:
        return estimate
    if estimate.fitted + estimate.ci95 >= 0:
        return estimate.model_copy(update={"fitted": 0.0})
    return Estimate(stated=estimate.stated, undetermined=_NEGATIVE)


def next_steps(radios: dict[str, RadioFit]) -> Iterator[str]:
    for reason, remedy in _REMEDIES.items():
        names = [
            n
            for n, r in radios.items()
            if reason in (r.active_w.undetermined, r.idle_w.undetermined)
        ]
        if names:
            yield f"To fit {listed(names)}: {remedy}."
