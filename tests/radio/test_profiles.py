"""A day's profile, from lists and from tables as people type and export them."""

import pytest

import greenctl
from greenctl.radio.profiles import compile_day
from greenctl.scenario.models.day import ProfileTable
from greenctl.scenario.models.scenario import Scenario
from greenctl.support.problems import ProblemsFound


def day_of(profile=None, **own):
    groups = {
        name: {"count": 1, "mix": {}, "profile": values}
        for name, values in {"plain": None, **own}.items()
    }
    return compile_day(Scenario(name="x", day={"profile": profile}, ue_groups=groups))


def from_table(write, text, **settings):
    day = day_of(ProfileTable(file=write("profile.csv", text), **settings))
    return (100 * day.share["plain"]).round(6).tolist()


def export(header="Period start time,Cell name,DL PRB usage (%)", shift_h=0):
    """Two days of two cells, every half hour, whose hourly means are 4, 5, ... 27."""
    rows = [
        f"2026-03-{day + (hour + shift_h) // 24:02.0f} {(hour + shift_h) % 24 // 1:02.0f}:"
        f"{(hour + shift_h) % 1 * 60:02.0f},{cell},{hour // 1 + 4 + offset}"
        for day in (13, 14)
        for hour in (half / 2 for half in range(48))
        for cell, offset in (("a", -2), ("b", 2))
    ]
    return "\n".join([header, *rows])


def test_groups_take_the_days_profile_or_their_own_on_a_common_step():
    day = day_of([50, 100], offices=[10, 80, 30])
    assert (day.periods, day.period_h, day.label(1), day.label(6)) == (6, 4, "04:00", "24:00")
    assert day.share["plain"].tolist() == [0.5, 0.5, 0.5, 1, 1, 1]
    assert day.share["offices"].tolist() == [0.1, 0.1, 0.8, 0.8, 0.3, 0.3]


def test_a_group_without_any_profile_is_flat():
    assert day_of(offices=[10, 80]).share["plain"].tolist() == [1, 1]


def test_a_common_step_of_too_many_periods_is_refused():
    with pytest.raises(ProblemsFound, match="552 periods"):
        day_of([1] * 24, offices=[1] * 23)


@pytest.mark.parametrize(
    "text",
    [
        "load\n20\n60\n90\n40",
        "hour,pct\n0,20\n6,60\n12,90\n18,40",
        "hour,pct\n6,20\n12,60\n18,90\n24,40",
        "Time;Load\n12:00;90%\n00:00;20%\n06:00;60%\n18:00;40%",
        "time_of_day,load\n12:00 AM,20\n6:00 AM,60\n12:00 PM,90\n6:00 PM,40",
        "hours,load\n00:00-06:00,20\n06:00-12:00,60\n12:00-18:00,90\n18:00-24:00,40",
        "End time,load\n06:00:00,20\n12:00:00,60\n18:00:00,90\n00:00:00,40",
    ],
)
def test_a_typed_table_is_the_list(write, text):
    assert from_table(write, text) == [20, 60, 90, 40]


@pytest.mark.parametrize("text", [export(), export("End Time,Cell,Volume", shift_h=0.5)])
def test_an_export_is_averaged_by_hour_and_scaled_to_its_peak(write, text):
    assert from_table(write, text) == pytest.approx([100 * (h + 4) / 27 for h in range(24)])


def test_an_export_can_be_filtered_scaled_and_cut_into_other_periods(write):
    settings = {"where": {"Cell name": "a"}, "peak_pct": 39, "period_min": 720}
    assert from_table(write, export(), **settings) == [15, 39]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("hour,dl,ul\n0,20,5\n12,60,9", "could be any of `dl`, `ul`"),
        ("slot,load\n0,20\n1,60", "is named for a time"),
        ("hour,load\n0,20\n6,60\n18,40", "no value for the period from 12:00"),
        ("hour,load\n0,20\n25,60", "row 3, column `hour`: `25` is not a time of day"),
        ("hour,load\n0,20\n12,-1", "is below 0"),
        ("hour,load\n0,0.2\n12,0.9", "0.9, is no likely percentage"),
        ("hour,load\n0,0\n12,0", "no traffic"),
        ("date,load\n2026-03-13,20\n2026-03-14,30", "the same time of day"),
    ],
)
def test_an_unclear_table_is_refused_with_its_cause(write, text, cause):
    with pytest.raises(ProblemsFound, match=cause):
        from_table(write, text)


@pytest.mark.parametrize(
    ("day", "cause"),
    [
        ({"profile": []}, "at least 1 item"),
        ({"profile": [50, -1]}, "must be at least 0"),
        ({"profile": None}, "has a `profile`"),
        ({"minimize": "co2"}, "tariff.co2_g_per_kwh"),
        ({"never_off": ["n29"]}, "names no cell, site or band"),
        ({"profile": [0, 0]}, "no user has traffic at any time"),
    ],
)
def test_a_day_that_cannot_run_is_refused(examples, day, cause):
    changes = {f"day.{key}": value for key, value in day.items()}
    small = {"layout.hex.rings": 0, "tariff": None}
    with pytest.raises(greenctl.ScenarioError, match=cause):
        greenctl.evaluate(greenctl.load(examples / "city-day.yaml", small | changes), "no-sleep")
