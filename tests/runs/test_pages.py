import base64
import csv
import io
import re
import shutil
import subprocess
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest

import greenctl
from greenctl.reporting.tree_chart import MOST_LEAVES, tree_chart
from greenctl.studies.packet.charts.timelines import learning_curves
from greenctl.studies.packet.report import CurvePoint
from greenctl.support.tree_model import Tree

HOSTILE = "_</svg><script>alert(1)</script>$x^$"
SHORT = {"simulation.duration_s": 2, "simulation.replications": 2}


class Page(HTMLParser):
    """A page's tags, and the texts and data of each figure."""

    def __init__(self, path):
        super().__init__()
        self.tags, self.texts, self.data, self.links, self.figure = [], {None: []}, {}, [], None
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        stated = dict(attributes)
        self.links += [value for key, value in attributes if key.endswith(("href", "src"))]
        if tag == "figure":
            self.figure = stated["data-name"]
            self.texts[self.figure] = []
        if "download" in stated:
            content = base64.b64decode(stated["href"].partition(",")[2]).decode("utf-8-sig")
            self.data[self.figure] = list(csv.DictReader(io.StringIO(content)))

    def handle_data(self, data):
        self.texts[self.figure].append(data.strip())

    def check(self, *names):
        """Check that it has these figures, each with data and units, and fetches nothing."""
        assert set(names) <= set(self.data) and self.tags.count("script") == 1
        assert [link for link in self.links if not link.startswith(("data:", "#"))] == []
        for name, rows in self.data.items():
            assert rows
            assert "tree" in name or any(re.search(r"\w \(\S+", text) for text in self.texts[name])


@pytest.fixture(scope="module")
def packet_run(examples, tmp_path_factory):
    folder = tmp_path_factory.mktemp("packet") / "run"
    cell = {"site": "east", "band": "access", "radio": "small-cell"}
    values = SHORT | {"name": HOSTILE, "cells": {"bs3": None, HOSTILE: cell}}
    report = greenctl.evaluate(examples / "three-cell.yaml", "tuned", set=values, out=folder)
    return report, greenctl.report(folder, export="svg")


def test_a_packet_page_has_its_figures_and_names_stay_text(packet_run):
    report, path = packet_run
    page = Page(path)
    page.check(
        "map", "cell-states", "active-cells", "energy-by-state", "delay", "cumulative-energy"
    )
    assert HOSTILE in page.texts[None] and any("<" in text for text in page.texts["cell-states"])
    energy_j = sum(float(row["energy_j"]) for row in page.data["energy-by-state"])
    assert energy_j == pytest.approx(report.energy.total_j)
    beyond = [row for row in page.data["delay"] if float(row["delay_ms"]) > 20]
    assert all(100 - float(row["delivered_within_pct"]) <= report.qos.late_pct for row in beyond)


def test_each_figure_is_exported_with_its_data(packet_run):
    folder = packet_run[1].with_name("report-figures")
    for name in Page(packet_run[1]).data:
        assert ElementTree.parse(folder / f"{name}.svg").getroot().tag.endswith("svg")
        assert (folder / f"{name}.csv").stat().st_size


@pytest.mark.skipif(not shutil.which("chromium"), reason="there is no chromium")
def test_a_browser_saves_a_png_from_the_page_without_complaint(packet_run, tmp_path):
    probe = """<script>HTMLAnchorElement.prototype.click = function () {
      console.log("saved", this.download, this.href.slice(0, 22), this.href.length > 9999) };
      document.querySelector("button[value=png]").click()</script></body>"""
    page = tmp_path / "page.html"
    page.write_bytes(packet_run[1].read_bytes().replace(b"</body>", probe.encode()))
    flags = "headless no-sandbox disable-gpu disable-background-networking enable-logging=stderr"
    flags += " host-resolver-rules=MAP\t*\t~NOTFOUND virtual-time-budget=5000 dump-dom"
    command = ["chromium", *(f"--{flag}".replace("\t", " ") for flag in flags.split(" "))]
    command += [f"--user-data-dir={tmp_path}", page.as_uri()]
    log = subprocess.run(command, capture_output=True, text=True, timeout=120, check=True).stderr
    assert re.findall(r'CONSOLE.*?\] "(.*)",', log) == ["saved map.png data:image/png;base64, true"]


def test_a_capacity_page_shows_the_cell_that_is_asked_for(cli, examples, tmp_path):
    path, few = examples / "nr-dual-connectivity.yaml", {"optimizers.cart.populations": 300}
    report = greenctl.optimize(path, "cart", set=few, out="run")
    assert cli("report", "run", "--cell", "n258", "--out", "a/b.html").stdout == "a/b.html\n"
    page = Page(tmp_path / "a/b.html")
    page.check("demand", "ladders", "confusion", "bearers-over-time", "tree-n258")
    assert "tree-n28" not in page.data
    chosen = [row["state"] for row in page.data["ladders"] if row["chosen"] == "true"]
    assert chosen == [report.cells["n258"].state]
    assert "did you mean `n258`" in cli("report", "run", "--cell", "n259").stderr


def test_a_sweeps_curves_carry_its_intervals(examples, tmp_path):
    vary = {"control.deepest_sleep": ["micro", "deep"]}
    asked = {"policy": "wake-on-arrival", "seeds": 2, "set": SHORT, "jobs": 1, "out": tmp_path}
    sweep = greenctl.sweep(examples / "three-cell.yaml", vary, **asked)
    page = Page(greenctl.report(tmp_path))
    page.check("power", "saving", "qos", "pareto", "cumulative-energy")
    widths = [float(row["ci95.energy.mean_power_w"]) for row in page.data["power"]]
    assert widths == [row.at("energy.mean_power_ci95_w") for row in sweep.rows]


def test_several_runs_are_set_side_by_side(examples, tmp_path):
    folders = [tmp_path / "a/run", tmp_path / "b/run"]
    for folder, policy in zip(folders, ("no-sleep", "exact"), strict=True):
        greenctl.evaluate(examples / "nr-dual-connectivity.yaml", policy, out=folder)
    path = greenctl.report(folders, cells="n28")
    page = Page(path)
    assert path.parent == folders[0] and len(page.data["side-by-side-power"]) == 2
    assert sum("demand" in name for name in page.data) == 2


def test_a_deep_tree_is_cut_and_its_data_is_whole():
    splits = range(0, 4000, 2)
    feature = [value for _ in splits for value in (0, -1)] + [-1]
    left, right = ([node + step for node in range(len(feature))] for step in (1, 2))
    values = list(range(len(feature)))
    tree = Tree(
        features=["x"], feature=feature, threshold=values, left=left, right=right, value=values
    )
    chart = tree_chart("tree", "Tree", tree, str)
    assert len(chart.data["node"]) == 4001
    assert 1 < chart.images(["svg"])["svg"].count(b">yes<") < MOST_LEAVES


def test_a_learning_curve_has_the_reward_only_where_it_was_kept():
    point = {"steps": 1, "seconds": 1, "power_w": 2, "late_pct": 0}
    assert "reward" not in learning_curves({"a": [CurvePoint(**point)]}, 1, 1).data
    curves = {"a": [CurvePoint(**point)], "b": [CurvePoint(**point, reward=3)], "rule": []}
    chart = learning_curves(curves)
    assert chart.data["reward"] == [None, 3] and chart.images(["png"])["png"].startswith(b"\x89PNG")


def test_what_cannot_be_drawn_is_named_and_nothing_is_replaced(cli, packet_run, write, tmp_path):
    shutil.copytree(packet_run[1].parent, tmp_path / "runs/a")
    mine = write("mine.html", "<p>mine</p>")
    write("broken/sweep.json", '{"greenctl_sweep": 1}')
    write("later/sweep.json", '{"greenctl_sweep": 2}')
    for arguments, message in [
        (["absent"], "does not exist"),
        (["runs"], "such as `runs/a`"),
        (["broken"], "is damaged"),
        (["later"], "a later greenctl"),
        (["runs/a", "--export", "svgz"], "did you mean `svg`"),
        (["runs/a", "--out", "mine.html"], "is not replaced"),
    ]:
        refused = cli("report", *arguments)
        assert refused.exit_code == 1 and message in refused.stderr
    assert mine.read_text() == "<p>mine</p>"


def test_a_counters_page_has_every_cell_by_hour(examples, tmp_path):
    report = greenctl.evaluate(examples / "fleet-counters.yaml", "foresight", out=tmp_path)
    page = Page(greenctl.report(tmp_path))
    page.check("fleet-over-time", "cells-over-time", "cell-by-hour", "shortfall-by-hour")
    assert {row["cell"] for row in page.data["cell-by-hour"]} == set(report.cells)
    assert len(page.data["cell-by-hour"]) == 24 * len(report.cells)
