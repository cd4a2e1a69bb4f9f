import statistics

import pytest
from scipy.stats import t as student

import greenctl

LEVERS = """
variants:
  awake: {policy: wake-on-arrival, set: {control.sleep: false, control.idle: false}}
  idling: {policy: wake-on-arrival, set: {control.sleep: false}}
  sleeping: {policy: wake-on-arrival}
  hasty: {policy: no-sleep, set: {ue_types.downloader.deadline_ms: 0.5}}
"""
SURFACE = "ris: {wall: {x_m: 153.6, y_m: 146.15, elements: 8, phase_bits: 2, element_mw: %s}}\n"


def by_name(comparison):
    return {row["name"]: row for row in comparison["rows"]}


def half_width(samples):
    return student.ppf(0.975, len(samples) - 1) * statistics.stdev(samples) / len(samples) ** 0.5


def test_the_fixed_policies_are_what_evaluate_gives_and_are_paired(result, short, tmp_path):
    rows = by_name(result("compare", path := short()))
    assert list(rows) == ["no-sleep", "wake-on-arrival", "tuned"]
    reports = {name: greenctl.evaluate(path, name) for name in rows}
    for name, report in reports.items():
        assert rows[name]["energy"] == report.to_dict()["energy"]
        assert rows[name]["qos"]["late_pct"] == report.qos.late_pct
    best = reports[rows["no-sleep"]["best"]]
    pairs = zip(reports["no-sleep"].replication_power_w, best.replication_power_w, strict=True)
    differences = [ours - theirs for ours, theirs in pairs]
    assert rows["no-sleep"]["excess_power_w"] == pytest.approx(statistics.mean(differences))
    assert rows["no-sleep"]["excess_power_ci95_w"] == pytest.approx(half_width(differences))
    assert not (tmp_path / "runs").exists()


def test_with_several_seeds_the_intervals_are_over_seeds(short):
    found = greenctl.compare(
        short(), policy=["no-sleep", "wake-on-arrival"], seeds=3, seed=5, jobs=1
    )
    awake, asleep = ([p.at("energy.mean_power_w") for p in found.points[i : i + 3]] for i in (0, 3))
    assert found.seeds == [5, 6, 7] and len(set(asleep)) == 3
    assert found.rows[1].power_w == pytest.approx(statistics.mean(asleep))
    assert found.rows[1].at("energy.mean_power_ci95_w") == pytest.approx(half_width(asleep))
    differences = [a - b for a, b in zip(awake, asleep, strict=True)]
    assert found.rows[0].excess_power_ci95_w == pytest.approx(half_width(differences))


def test_variants_give_the_levers_and_a_miss_is_only_marked(cli, result, short):
    comparison = result("compare", path := short(LEVERS), "-j", 1)
    rows = by_name(comparison)
    assert [row["qos"]["met"] for row in rows.values()] == [True, True, True, False]
    levers = {tuple(lever["levers"]): lever for lever in comparison["levers"]}
    assert set(levers) == {("idle",), ("sleep",)}
    power_w = {name: row["energy"]["mean_power_w"] for name, row in rows.items()}
    assert levers["sleep",]["saving_w"] == pytest.approx(power_w["idling"] - power_w["sleeping"])
    text = cli("compare", path, "-j", 1).stdout
    assert "sleeping draws least" in text and "missed" in text and "vs awake" in text


@pytest.mark.parametrize(("element_mw", "verdict"), [(0, "pays for"), (500, "does not pay")])
def test_it_says_whether_the_surface_pays(cli, short, element_mw, verdict):
    path = short(SURFACE % element_mw)
    assert f"The surface {verdict}" in cli("compare", path, "--policy", "no-sleep").stdout


def test_a_learner_joins_the_fixed_policies_and_is_saved(result, examples, tmp_path):
    few = "--set", "optimizers.cart.populations=300"
    rows = by_name(
        result("compare", examples / "nr-dual-connectivity.yaml", "--algo", "cart", "-j", 1, *few)
    )
    assert list(rows) == ["no-sleep", "exact", "cart"]
    [saved] = tmp_path.glob("runs/*/points/cart-*")
    assert "sklearn" in (saved / "run.json").read_text()
    again = greenctl.compare(examples / "nr-dual-connectivity.yaml", policy=["exact", saved])
    assert again.rows[1].power_w == rows["cart"]["energy"]["mean_power_w"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--variant", "slepeing"], "did you mean `sleeping`"),
        (["--policy", "tuned,exact"], "`exact` needs"),
        (["--algo", "pop"], "no optimizer `pop`"),
        (["--study", "rrc", "--fixed"], "needs users with `bearers`"),
    ],
)
def test_what_cannot_be_compared_is_named(cli, short, arguments, message):
    refused = cli("compare", short(LEVERS), *arguments)
    assert refused.exit_code == 1 and message in refused.stderr


def test_counters_are_set_against_as_operated_and_foresight_does_not_win(examples):
    policies = ["foresight", "no-sleep", "as-operated"]
    bound, _, operated = greenctl.compare(examples / "fleet-counters.yaml", policy=policies).rows
    assert bound.reference == "as-operated" and bound.power_w < operated.power_w
    assert bound.saving_vs_reference_pct == pytest.approx(bound.at("energy.saving_pct"))
    assert bound.best != "foresight" and not bound.pareto
