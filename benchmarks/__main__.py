"""Measure, and rewrite the tables in docs/benchmarks.md: python -m benchmarks [SECTION...]"""

import importlib
import re
import sys

from tools.data import ROOT

PAGE = ROOT / "docs/benchmarks.md"
SECTION = r"(<!-- ({}) -->\n).*?(<!-- end -->)"

for name in sys.argv[1:] or [
    match[1] for match in re.findall(SECTION.format(r"\w+"), PAGE.read_text(), re.DOTALL)
]:
    text = "\n\n".join(importlib.import_module(f"benchmarks.{name}").report())
    print(text, flush=True)
    page = PAGE.read_text()
    match = re.search(SECTION.format(name), page, re.DOTALL)
    PAGE.write_text(f"{page[: match.end(1)]}{text}\n{page[match.start(3) :]}")
