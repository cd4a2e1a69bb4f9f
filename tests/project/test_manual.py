"""The manual's commands run, its links lead somewhere, and its tables follow the code."""

import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from check_jsonschema import main as check_jsonschema
from click.testing import CliRunner

from greenctl.cli.app import COMMANDS
from greenctl.scenario import limits
from greenctl.studies import STUDIES

ROOT = Path(__file__).parents[2]
PAGES = {
    path.relative_to(ROOT).as_posix(): path.read_text(encoding="utf-8")
    for path in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
}


def blocks(page, language):
    return re.findall(rf"(?ms)^```{language}\n(.*?)^```", PAGES[page])


def steps(page):
    """Yield a page's commands as lists, and its files, which open with their name, as pairs."""
    for language, block in re.findall(r"(?ms)^```(console|yaml)\n(.*?)^```", PAGES[page]):
        if language == "console":
            lines = block.replace("\\\n", " ").splitlines()
            yield from (shlex.split(line[2:], comments=True) for line in lines if line[:2] == "$ ")
        elif name := re.match(r"# (\S+\.yaml)\n", block):
            yield name[1], block


@pytest.mark.parametrize("page", [page for page in PAGES if any(steps(page))])
def test_a_pages_commands_run_in_order(cli, write, examples, tmp_path, page):
    shutil.copytree(examples, tmp_path / "examples")
    # A tutorial must meet its limits; other pages also show what a miss looks like.
    statuses = (0,) if "tutorial" in page else (0, 4)
    for step in steps(page):
        match step:
            case ["greenctl", *arguments]:
                result = cli(*arguments)
                assert result.exit_code in statuses, f"{shlex.join(step)}\n{result.output}"
            case ["python", *arguments]:
                subprocess.run([sys.executable, *arguments], check=True)
            case tuple((name, content)):
                write(name, content)


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_files(page):
    targets = re.findall(r"\]\(([^)#:]+)[)#]", PAGES[page])
    assert [target for target in targets if not ((ROOT / page).parent / target).exists()] == []


@pytest.mark.parametrize("page", PAGES)
def test_links_lead_to_headings(page):
    for file, anchor in re.findall(r"\]\(([^)#:]*)#([^)]+)\)", PAGES[page]):
        text = ((ROOT / page).parent / file).read_text("utf-8") if file else PAGES[page]
        headings = re.findall(r"(?m)^#+ (.*)", text.lower())
        assert anchor in [re.sub(r"[^\w -]", "", each).replace(" ", "-") for each in headings]


def test_commands_studies_and_limits_are_all_listed():
    assert [name for name in COMMANDS if f"| `{name}" not in PAGES["docs/commands.md"]] == []
    page = PAGES["docs/language.md"]
    for study in STUDIES.values():
        (row,) = re.findall(rf"(?m)^\| `{study.name}` .*", page)
        assert [name for name in study.policies + study.algos if f"`{name}`" not in row] == []
    counts = {name: value for name, value in vars(limits).items() if name.isupper()}
    in_other_units = {"FILE_BYTES", "LARGEST_NUMBER", "SMALLEST_NUMBER", "SURFACE_EFFORT"}
    missing = [name for name, value in counts.items() if f"| {value:,} " not in page]
    assert set(missing) <= in_other_units


@pytest.mark.parametrize(
    ("schema", "marker"), [("github-workflows", "runs-on"), ("gitlab-ci", "artifacts")]
)
def test_the_ci_jobs_are_valid_for_their_service(write, schema, marker):
    (job,) = (block for block in blocks("docs/ci.md", "yaml") if marker in block)
    arguments = ["--builtin-schema", f"vendor.{schema}", str(write("job.yaml", job))]
    result = CliRunner().invoke(check_jsonschema, arguments)
    assert result.exit_code == 0, result.output
