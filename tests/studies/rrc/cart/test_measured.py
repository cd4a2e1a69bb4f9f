"""Training from a table of measured users and demand."""

import numpy as np
import polars as pl
import pytest

import greenctl
from greenctl.support.problems import InputError

N258 = "demand_bearers.n258"


@pytest.fixture(scope="module")
def table(trained):
    frame = pl.read_csv(trained[0] / "demand.csv", n_rows=3000)
    return frame.select("^users.*$", "^demand_bearers.*$")


@pytest.fixture
def train_on(testbed, write):
    def train(*frames, **form):
        files = [str(write(f"{n}.csv", frame.write_csv(**form))) for n, frame in enumerate(frames)]
        return greenctl.optimize(testbed, "cart", set={"optimizers.cart.demand_file": files})

    return train


def test_the_export_holds_each_populations_exact_figures(testbed, trained, users):
    row = pl.read_csv(trained[0] / "demand.csv", n_rows=1).row(0, named=True)
    report = greenctl.evaluate(testbed, "exact", set=users(*list(row.values())[:4]))
    for name, cell in report.cells.items():
        assert row[f"demand_bearers.{name}"] == cell.demand_bearers
        assert row[f"state.{name}"] == cell.state
        assert row[f"user_throughput_mean_mbps.{name}"] == round(cell.user_throughput_mbps.mean, 3)


def test_the_trees_follow_the_measurements_and_not_the_model(table, train_on):
    report = train_on(table.with_columns(pl.col(N258) * 2, pl.col("demand_bearers.n78-2") / 2))
    assert report.training.labels == "measured"
    assert report.cells["n258"].state == "L1S4"
    assert report.cells["n78-2"].state == "L2S1"
    assert report.qos.under_provisioned_cells == ["n78-2"]


def test_noisy_measurements_are_pooled_conservative_tree(table, train_on):
    noise = np.random.default_rng(0).normal(1, 0.1, len(table))
    tree = train_on(table.with_columns(pl.col(N258) * noise)).training.cells["n258"]
    assert tree.leaf_populations > 1
    assert tree.under_provisioned_pct < 1.5 < tree.over_provisioned_pct


def test_order_separator_and_number_of_files_change_nothing(table, train_on):
    whole = train_on(table[:400]).training
    parts = train_on(table[200:400].reverse(), table[:200], separator=";").training
    assert whole.cells == parts.cells


def test_a_blank_demand_is_not_zero(table, train_on):
    every_other = pl.when(pl.int_range(pl.len()) % 2 == 0).then(N258)
    training = train_on(table.with_columns(every_other)).training
    tree = training.cells["n258"]
    assert "L1S0" not in tree.confusion.states
    assert np.sum(tree.confusion.counts) < 0.6 * training.held_out_populations


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda table: table.drop(N258), "demand_bearers.n258"),
        (lambda table: table.with_columns(-pl.col(N258)), "row 2.*below 0"),
        (lambda table: table.with_columns(pl.lit("1.057").alias(N258)), "thousands mark"),
        (lambda table: table[:1], "only one population"),
        (lambda table: table.with_columns(pl.lit(None).alias(N258)), "too few values"),
    ],
)
def test_a_bad_table_is_explained(table, train_on, damage, message):
    with pytest.raises(InputError, match=message):
        train_on(damage(table[:50]))
