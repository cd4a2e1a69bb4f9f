"""A decision tree as a diagram."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from matplotlib.figure import Figure

from greenctl.reporting.chart import GREY, WIDE, Chart, columns, short
from greenctl.support.tree_model import LEAF, Tree

MOST_LEAVES = 24
MOST_LEVELS = 7


@dataclass(frozen=True)
class _Box:
    node: int
    level: int
    row: float
    children: tuple["_Box", ...]

    def walk(self) -> Iterator["_Box"]:
        yield self
        for child in self.children:
            yield from child.walk()


def tree_chart(name: str, title: str, tree: Tree, outcome: Callable[[float], str]) -> Chart:
    """Return the top of a tree, from left to right. `outcome` puts a leaf's value in words."""
    boxes = list(_lay_out(tree).walk())
    ends = [box for box in boxes if not box.children]
    levels = max(box.level for box in boxes)

    def text(box: _Box) -> str:
        if box.children:
            feature = short(tree.features[tree.feature[box.node]], 20)
            return f"{feature}\n≤ {tree.threshold[box.node]:,.6g}"
        values = sorted(set(_leaf_values(tree, box.node)))
        return " to ".join(dict.fromkeys(short(outcome(v), 16) for v in (values[0], values[-1])))

    def draw(figure: Figure) -> None:
        axes = figure.subplots()
        for box in boxes:
            is_leaf = tree.feature[box.node] == LEAF
            fill = "#d3ecdf" if is_leaf else "#e3eef8" if box.children else "white"
            frame = {"boxstyle": "round,pad=0.3", "fc": fill, "ec": GREY, "lw": 0.7}
            axes.text(box.level, box.row, text(box), ha="center", va="center", size=8, bbox=frame)
            for child, answer in zip(box.children, ("yes", "no"), strict=False):
                path = [box.level, box.level, child.level], [box.row, child.row, child.row]
                axes.plot(*path, color=GREY, lw=0.9)
                side = "bottom" if answer == "yes" else "top"
                axes.text(box.level + 0.04, child.row, answer, va=side, size=7.5, color="#5f6368")
        axes.set(xlim=(-0.6, max(levels, 3) + 0.6), ylim=(len(ends) - 0.4, -0.6))
        axes.set_axis_off()

    is_cut = any(tree.feature[box.node] != LEAF for box in ends)
    rows = (
        (node, None, None, None, None, outcome(tree.value[node]))
        if feature == LEAF
        else (
            node,
            tree.features[feature],
            tree.threshold[node],
            tree.left[node],
            tree.right[node],
            None,
        )
        for node, feature in enumerate(tree.feature)
    )
    cut = f" A white box stands for further splits: the data has all {len(tree.feature):,} nodes."
    return Chart(
        name,
        title,
        "Read from the left: each blue box asks, and a green one answers." + cut * is_cut,
        columns(("node", "feature", "at_most", "if_yes", "if_no", "answer"), rows),
        draw,
        (WIDE[0], 0.4 * len(ends) + 0.5),
    )


def _lay_out(tree: Tree) -> _Box:
    """Open nodes level by level while they fit, and give each end a row of its own."""
    opened, queue = set[int](), [(0, 0)]
    for node, level in queue:
        if tree.feature[node] != LEAF and level < MOST_LEVELS and len(opened) + 1 < MOST_LEAVES:
            opened.add(node)
            queue += [(tree.left[node], level + 1), (tree.right[node], level + 1)]
    rows = iter(range(MOST_LEAVES))

    def place(node: int, level: int) -> _Box:
        if node not in opened:
            return _Box(node, level, next(rows), ())
        yes, no = place(tree.left[node], level + 1), place(tree.right[node], level + 1)
        return _Box(node, level, (yes.row + no.row) / 2, (yes, no))

    return place(0, 0)


def _leaf_values(tree: Tree, top: int) -> Iterator[float]:
    below = [top]
    for node in below:
        if tree.feature[node] == LEAF:
            yield tree.value[node]
        else:
            below += [tree.left[node], tree.right[node]]
