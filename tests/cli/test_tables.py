"""Tables in a narrow terminal."""

from rich.console import Console

from greenctl.reporting.console import table


def test_figures_that_do_not_fit_go_on_below_and_none_is_broken():
    figures = [f"{number}0,000.00" for number in range(1, 8)]
    wide = table("policy", *"abcdefg")
    wide.add_row("wake-on-arrival", *figures)
    screen = Console(width=60)
    with screen.capture() as text:
        screen.print(wide)
    rows = [line.split() for line in text.get().splitlines() if "000" in line]
    assert [row[0] for row in rows] == ["wake-on-arrival"] * 2
    assert [figure for row in rows for figure in row[1:]] == figures
