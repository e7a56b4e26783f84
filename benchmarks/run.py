"""Run the benchmarks, each beside its baseline, and print the ratios as a table."""

import argparse
import os
import sys
from importlib import import_module
from pathlib import Path

from harness import WARM_ALLOCATOR

if not WARM_ALLOCATOR.items() <= os.environ.items():
    os.execve(sys.executable, sys.orig_argv, os.environ | WARM_ALLOCATOR)

names = sorted(path.stem.removeprefix("bench_") for path in Path(__file__).parent.glob("bench_*"))
parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("only", nargs="*", help=f"some of: {', '.join(names)} (default: all)")
chosen = parser.parse_args().only or names
if unknown := set(chosen) - set(names):
    parser.error(f"no benchmark {min(unknown)!r}; there are: {', '.join(names)}")

print("| Figure | Measured |\n|---|--:|")
for name in chosen:
    for figure in import_module(f"bench_{name}").figures():
        print(figure, flush=True)
