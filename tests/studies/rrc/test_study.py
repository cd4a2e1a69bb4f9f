import json

import pytest

import greenctl
from greenctl.studies.rrc.plot_data import RrcPlotData


def test_the_normal_population(testbed):
    report = greenctl.evaluate(testbed, "exact")
    assert [cell.demand_bearers for cell in report.cells.values()] == [42, 101, 82, 83, 309]
    assert " ".join(cell.state for cell in report.cells.values()) == "L2S2 L2S3 L3S2 L2S1 L1S3"
    assert round(report.energy.saving_pct, 2) == 42.03
    assert report.qos.met


def test_the_crowded_population_overloads_four_cells(cli, testbed, users):
    changes = [f"--set={path}={count}" for path, count in users(400, 600, 400, 1400).items()]
    result = cli("evaluate", testbed, "--policy", "exact", "--format", "json", *changes)
    report = json.loads(result.stdout)
    assert result.exit_code == 4
    assert [cell["demand_bearers"] for cell in report["cells"].values()] == [74, 154, 155, 154, 522]
    assert report["qos"]["overloaded_cells"] == ["n28", "n78-1", "n78-2", "n78-3"]
    assert round(report["energy"]["saving_pct"], 2) == 8.15
    text = cli("evaluate", testbed, "--policy", "exact", *changes).stdout
    assert "Overloaded with everything on: `n28`, `n78-1`, `n78-2`, `n78-3`" in text


def test_throughput_is_bearers_times_their_rate(testbed):
    cell = greenctl.evaluate(testbed, "no-sleep", set={"bearer.bits_per_element": 5}).cells["n78-2"]
    assert cell.cell_throughput_mbps.mean == pytest.approx(1.2 * cell.bearers.mean)
    assert cell.cell_throughput_mbps.quantile == pytest.approx(1.2 * 82)
    # Every connected user holds exactly one bearer on this cell.
    assert dict(cell.user_throughput_mbps) == pytest.approx(
        {"mean": 1.2, "deviation": 0, "quantile": 1.2}
    )


def test_no_users_leave_the_lowest_state(testbed, users):
    report = greenctl.evaluate(testbed, "exact", set=users(0, 0, 0, 0))
    assert {cell.state for cell in report.cells.values()} == {"L1S0"}
    assert report.energy.mean_power_w == pytest.approx(3 * 0.02 / 2)


def test_bearers_can_sit_on_the_cells_of_a_layout(testbed):
    cell = {"band": "n258", "layers": 2, "radio": "mmwave", "sleep_table": "mmwave"}
    layout = {"layout": {"hex": {"rings": 0, "isd_m": 200}, "cell": cell}}
    held = "ue_groups.hotspot.bearers"
    report = greenctl.evaluate(testbed, "exact", set=layout | {held: [{"site1-2": 1}]})
    assert [report.cells[name].state for name in ("site1-1", "site1-2")] == ["L1S0", "L1S2"]
    with pytest.raises(greenctl.ScenarioError, match="nor made by the layout"):
        greenctl.load(testbed, set=layout | {held: [{"site2-1": 1}]})


def test_odd_names_stay_as_typed(cli, testbed, write, tmp_path):
    name = "=1 [b]süd:100:"
    path = write("odd.yaml", testbed.read_text().replace("n78-1", f'"{name}"'))
    result = cli(
        "optimize", path, "--algo=cart", "--set=optimizers.cart.populations=300", "--out=r"
    )
    assert name in result.stdout
    assert greenctl.load(tmp_path / "r" / "held.yaml").cells[name].state.startswith("L2S")
    measured = {"optimizers.cart.demand_file": str(tmp_path / "r" / "demand.csv")}
    assert name in greenctl.optimize(path, "cart", set=measured).training.cells


def test_the_figures_show_the_report(trained):
    folder, report = trained
    figures = RrcPlotData.model_validate_json((folder / "figures.json").read_bytes())
    for name, cell in report.cells.items():
        drawn = figures.demand[name]
        assert drawn.bin_bearers * sum(drawn.probability) == pytest.approx(1, abs=1e-4)
        covered = drawn.cumulative[drawn.bearers.index(cell.demand_bearers)]
        assert drawn.cumulative[drawn.bearers.index(cell.demand_bearers - 1)] < 0.99 <= covered
        late = figures.simulation.bearers[name][figures.simulation.settling_steps :]
        assert sum(late) / len(late) == pytest.approx(cell.bearers.mean, abs=cell.bearers.deviation)
        assert len(figures.trees[name].tree.feature) == report.training.cells[name].nodes
