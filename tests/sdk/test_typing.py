"""What mypy tells the author of a DAG file."""

import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
SAMPLE = Path(__file__).with_name("typed_sample.py")


def test_mypy_reports_the_mistakes_in_a_sample_and_passes_the_examples(tmp_path):
    examples = [ROOT / "dags/orders_daily.py", ROOT / "dags/print_window.py", tmp_path / "from_the_docs.py"]
    examples[-1].write_text(re.findall(r"```python\n(.*?)```", (ROOT / "docs/dags.md").read_text(), re.DOTALL)[0])
    # With the project's own options, so that the cache of `make lint` serves.
    done = subprocess.run([sys.executable, "-m", "mypy", SAMPLE, *examples], cwd=ROOT, capture_output=True, text=True)
    errors = re.findall(r"^(.+?):(\d+): error: (?!.*\[no-untyped-def])", done.stdout, re.MULTILINE)
    lines = enumerate(SAMPLE.read_text().splitlines(), 1)
    expected = {(SAMPLE.name, number) for number, line in lines if line.endswith("# error")}
    assert {(Path(file).name, int(number)) for file, number in errors} == expected, done.stdout + done.stderr
