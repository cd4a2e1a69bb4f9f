"""Which of a fit's coefficients the data determine, and what would determine the rest."""

from collections.abc import Iterator

import numpy as np

from greenctl.studies.counters.calibration import fit as model
from greenctl.studies.counters.calibration.report import Estimate, RadioFit
from greenctl.studies.counters.planning.fleet import Fleet
from greenctl.support.wording import few, quoted

_WIDEST_INTERVAL = 0.25
"""A coefficient is determined if its 95% interval is within this share of the radio's power."""
_UNMETERED = "no metered station has this radio"
_COLLINEAR = "the data cannot tell it from other figures"
_UNCERTAIN = "too uncertain: too few stations, or too little variation"
_FLAT = "energy does not rise with load"
_UNPHYSICAL = "the fit is not physical"
_LEAST_IDLE_SHARE = 0.05
"""Of `active_w`. No radio that is on draws less."""
_REMEDIES = {
    _UNMETERED: "add the energy of a station that has it",
    _COLLINEAR: "add stations with another mix of radios or loads, or merge radios",
    _UNCERTAIN: "add more stations or days, with both quiet and busy hours",
    _FLAT: "see that both exports use the same clock and station names",
    _UNPHYSICAL: "see that the inventory gives each cell the right radio",
}


class Coefficients:
    """Reads coefficients out of a fit, in watts."""

    def __init__(self, fleet: Fleet, result: model.RadioModel, relative: bool) -> None:
        self._fleet, self._result = fleet, result
        self._mean_power = result.measured.sum() / result.periods.sum()
        self.watts, self.notes, self._has_scale = 1.0, list[str](), True
        if not relative:
            return
        for number, name in enumerate(result.radios):
            if active := self.of_radio(number).active_w.fitted:
                self.watts = fleet.scenario.radios[name].active_w / active
                self.notes.append(
                    "The energy has no unit, so runs give only percentages."
                    f" `active_w` of {quoted(name)} sets the scale."
                )
                return
        self._has_scale = False

    def of_radio(self, number: int) -> RadioFit:
        """Return a radio's estimates. Those that are fitted have active > idle > off > 0."""
        result = self._result
        radio, first = self._fleet.scenario.radios[result.radios[number]], number * result.per_radio
        idle, load, off = first + model.IDLE, first + model.LOAD, first + model.OFF
        active = self._estimate(radio.active_w, (idle, load), _UNMETERED)
        awake = self._estimate(radio.awake_w, (idle,), _UNMETERED, load)
        # One that is left open keeps its stated value, which the other must then agree with.
        active_w = radio.active_w if active.fitted is None else active.fitted
        idle_w = radio.awake_w if awake.fitted is None else awake.fitted
        slope, slope_ci95 = self._sum(load)
        if not self._is_positive(idle) or idle_w < _LEAST_IDLE_SHARE * active_w:
            active, awake = _left_open(active, _UNPHYSICAL), _left_open(awake, _UNPHYSICAL)
        elif idle_w >= active_w or (active.fitted and slope <= slope_ci95):
            reason = _FLAT if active.fitted and awake.fitted else _UNCERTAIN
            active, awake = _left_open(active, reason), _left_open(awake, reason)
        modes = {
            mode: self._estimate(None, (first + model.MODES + place,), "never in use", idle, load)
            for place, mode in enumerate(self._fleet.readings.saving_modes)
        }
        muted = Estimate(stated=radio.muted_w, undetermined="counters do not show a muted cell")
        shut_down = self._estimate(radio.off_w, (off,), "no carrier was off", idle, load)
        if not self._is_positive(off) or not self._is_positive(idle, less=off):
            shut_down = _left_open(shut_down, _UNPHYSICAL)
        elif awake.fitted is None:
            shut_down = _left_open(shut_down, "it needs a fitted `idle_w`")
        return RadioFit(
            active_w=active,
            idle_w=awake,
            muted_w=None if radio.muted_w is None else muted,
            off_w=shut_down if result.in_use[off] or radio.off_w is not None else None,
            saving_modes_w=modes or None,
        )

    def _is_positive(self, coefficient: int, less: int | None = None) -> bool:
        """Tell whether the whole 95% interval of a coefficient, or of a difference, is above 0."""
        fit = self._result.fit
        contrast = np.zeros(len(fit.coefficients))
        contrast[coefficient] = 1
        if less is not None:
            contrast[less] = -1
        deviation = np.sqrt(max(float(contrast @ fit.covariance @ contrast), 0))
        return bool(contrast @ fit.coefficients > 1.96 * deviation)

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


def _left_open(estimate: Estimate, reason: str) -> Estimate:
    return Estimate(stated=estimate.stated, undetermined=estimate.undetermined or reason)


def is_unphysical(radio: RadioFit) -> bool:
    return radio.idle_w.undetermined == _UNPHYSICAL


def next_steps(radios: dict[str, RadioFit]) -> Iterator[str]:
    for reason, remedy in _REMEDIES.items():
        names = [
            n
            for n, r in radios.items()
            if reason in (r.active_w.undetermined, r.idle_w.undetermined)
        ]
        if names:
            yield f"To fit {few(names)}: {remedy}."
