"""A scenario's day, and the plans for it: the search's, and that of the operators' rule."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from greenctl.radio.profiles import DayProfile, compile_day
from greenctl.radio.tariffs import Rates, day_rates
from greenctl.scenario.models.day import Day
from greenctl.scenario.models.scenario import Scenario
from greenctl.studies.packet.day.budgets import Budget, coverage_allowance
from greenctl.studies.packet.day.coupled.state import OFF
from greenctl.studies.packet.day.coverage import CoverageSample
from greenctl.studies.packet.day.day_search import search_day
from greenctl.studies.packet.day.load_model import LoadModel
from greenctl.studies.packet.day.networks import DayNetworks
from greenctl.studies.packet.day.samples import Sample, draw_places, is_sampled, redrawn
from greenctl.studies.packet.day.switching import SwitchingLimits
from greenctl.studies.packet.day.threshold import ThresholdRule, Thresholds, has_capacity_cells
from greenctl.studies.packet.day.validation import PlanCheck
from greenctl.studies.packet.policies.limits import Limits
from greenctl.studies.packet.policies.rules import wake_on_arrival
from greenctl.studies.packet.simulation.measure import measure
from greenctl.studies.packet.simulation.runs import Runs
from greenctl.studies.packet.simulation.streams import Split
from greenctl.support.arrays import Floats, Ints
from greenctl.support.progress import Progress, silent

LEAST_PLACES, PLACES_PER_CELL = 1000, 75
"""The places with traffic on which the search solves its loads."""


@dataclass(frozen=True)
class Planner:
    """A plan is [T, C], the step of each cell in each period."""

    scenario: Scenario
    progress: Progress = silent

    @property
    def seed(self) -> int:
        return self.scenario.simulation.seed

    @property
    def settings(self) -> Day:
        return self.scenario.day or Day()

    @cached_property
    def limits(self) -> Limits:
        return Limits.of(self.scenario)

    @cached_property
    def networks(self) -> DayNetworks:
        """With the scenario's own users, whom no search sees."""
        return DayNetworks(self.scenario)

    @cached_property
    def profile(self) -> DayProfile:
        return compile_day(self.scenario)

    @cached_property
    def shares(self) -> Floats:
        """[T, G] each group's share of its stated traffic."""
        groups = self.networks.compiled.population.group_names
        return np.stack([self.profile.share[name] for name in groups], axis=1)

    @cached_property
    def offered_bps(self) -> Floats:
        """[G] each group's stated traffic."""
        network = self.networks.compiled.network
        by_type = np.array([kind.size_bits / kind.mean_gap_s for kind in network.user_types])
        users = network.users
        return np.bincount(users.group, by_type[users.type], self.shares.shape[1]).astype(float)

    @property
    def is_flat(self) -> bool:
        return bool((self.shares == self.shares[0]).all())

    @cached_property
    def rates(self) -> Rates:
        return day_rates(self.scenario.tariff, self.profile.periods)

    @cached_property
    def switching(self) -> SwitchingLimits:
        worth = {"cost": self.rates.price_per_kwh, "co2": self.rates.co2_g_per_kwh}
        stated = worth.get(self.settings.minimize)
        flat = np.ones(self.profile.periods)
        return SwitchingLimits.of(self.settings, flat if stated is None else stated)

    @cached_property
    def all_on(self) -> Ints:
        return np.tile(self.networks.steps.top, (self.profile.periods, 1))

    @cached_property
    def searched(self) -> Ints:
        return self.search(self.shares, self.switching)

    @cached_property
    def best(self) -> Ints:
        """The searched plan, unless its margins have left it behind the operators' rule."""
        by_rule = self.threshold[1]
        if (by_rule == self.all_on).all():
            return self.searched
        return min(self.searched, by_rule, key=self._estimated_cost)

    def _estimated_cost(self, plan: Ints) -> float:
        periods = zip(self._budgets(self.shares), plan, strict=True)
        cost_w = [each.cost_w(self.model.totals(each.share, steps)) for each, steps in periods]
        return float(self.switching.worth @ cost_w)

    def _budgets(self, shares: Floats) -> list[Budget]:
        price_pct = self.limits.price_pct
        return [Budget.of(self.scenario, self.model, share, price_pct) for share in shares]

    def search(self, shares: Floats, switching: SwitchingLimits) -> Ints:
        """Return the plan for any [T, G] loads."""
        if not self.networks.steps.has_choices:
            return np.tile(self.networks.steps.top, (len(shares), 1))

        def progress(done: float) -> None:
            self.progress("planning the day", done, "")

        progress(0)
        budgets = self._budgets(shares)
        return search_day(self.model, budgets, switching, self.seed, self._check, progress)

    @cached_property
    def threshold(self) -> tuple[Thresholds, Ints]:
        """The highest thresholds that keep the limits on other users, and the plan for our own."""
        steps = self.networks.steps
        if not has_capacity_cells(self.networks.compiled, steps):
            return Thresholds(0, 0), self.all_on
        check = self._check
        rule = ThresholdRule.of(check.networks.periods, steps, self.switching, self.shares)
        allowance = coverage_allowance(self.scenario, self._held_out)
        plan = rule.plan(thresholds := Thresholds())

        def is_kept(period: int) -> bool:
            if (plan[period] == steps.top).all():
                return True
            is_covered = self._held_out.loss(plan[period] != OFF) <= allowance
            return is_covered and not (check(self.shares[period], plan[period]) > 1).any()

        # A lower threshold only brings cells back, so the periods that have passed still do.
        for done, period in enumerate(np.argsort(-self.shares @ self.offered_bps).tolist()):
            self.progress("tuning the threshold", done / len(plan), "")
            while not is_kept(period):
                thresholds = rule.lowered(thresholds, self.shares[period], plan[period])
                plan = rule.plan(thresholds)
        own = ThresholdRule.of(self.networks.periods, steps, self.switching, self.shares)
        return thresholds, own.plan(thresholds)

    @cached_property
    def model(self) -> LoadModel:
        compiled, steps = self.networks.compiled, self.networks.steps
        count = max(LEAST_PLACES, PLACES_PER_CELL * len(steps.cells))
        places = draw_places(self.scenario, compiled.deployment, Sample.SEARCH, count)
        guiding = CoverageSample.draw(self.scenario, compiled, Sample.SEARCH_COVERAGE)
        model = LoadModel.of(self.networks.periods, steps, places, (guiding, self._held_out))
        if any(len(radio.level_w) > 1 for radio in compiled.network.radios):
            model.rest_at(self._resting_w())
        return model

    def _resting_w(self) -> Floats:
        """Return [C] what cells draw without traffic if they sleep as their users allow."""
        busiest = self.networks.initial(self.shares.max(axis=0))
        empty = self.networks.initial(np.zeros(self.shares.shape[1]))
        length = self.networks.sample_length(busiest, Split.TRAINING)
        runs = Runs(empty, self.seed, Split.TRAINING)
        return measure(runs, wake_on_arrival(busiest), length).cell_w

    @cached_property
    def _held_out(self) -> CoverageSample:
        compiled = self.networks.compiled
        return CoverageSample.draw(self.scenario, compiled, Sample.VALIDATION_COVERAGE)

    @cached_property
    def _check(self) -> PlanCheck:
        networks = self.networks
        if is_sampled(self.scenario):
            other = redrawn(self.scenario, Sample.VALIDATION)
            networks = DayNetworks(other, networks.compiled.network.user_types)
        return PlanCheck(networks, self.seed, self.limits)
