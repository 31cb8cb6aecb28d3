"""Checks and times cuda2wasm beside other ways to run or compile the same CUDA kernels."""

import argparse
import shutil
import sys
from dataclasses import replace
from pathlib import Path

import catalogue
import peers
from product import backends
from studies import NEEDS, STUDIES, Setting


def parse_options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="cargo xtask bench", description=__doc__)
    add = parser.add_argument
    add("studies", nargs="*", metavar="STUDY", help=f"{', '.join(STUDIES)} (default: all)")
    add("--only", nargs="+", default=[], metavar="KERNEL", help="leave out the other kernels")
    add("--check-only", action="store_true", help="check the results, and time nothing")
    release = Path(__file__).parents[2] / "target/release/cuda2wasm"
    add("--cuda2wasm", type=Path, default=release, metavar="PATH", help="the program to measure")
    options = parser.parse_args()
    for kind, given, known in (
        ("study", options.studies, STUDIES),
        ("kernel", options.only, catalogue.by_name()),
    ):
        if unknown := [name for name in given if name not in known]:
            parser.error(f"no {kind} is named {unknown[0]}; there are {', '.join(known)}")
    return options


def main() -> int:
    options = parse_options()
    setting = Setting(options.cuda2wasm.resolve(), peers.discover())
    for name, device in setting.devices.items():
        print(f"{name} {device.driver_version}: {device.name}, {device.max_compute_units} threads")
    if "pocl" not in setting.devices:
        sys.exit("PoCL has no CPU device: delete $YARDSTICK_HOME to install it again")

    passed = []
    for study in options.studies or STUDIES:
        needs = NEEDS.get(study, set()) - backends(setting.binary)
        if missing := sorted(name for name in needs if not shutil.which(name)):
            print(f"\n{study}: skipped, as this machine has no {' or '.join(missing)}")
            continue
        table = STUDIES[study](setting)
        kernels = [k for k in table.kernels if not options.only or k.name in options.only]
        if kernels:
            passed.append(replace(table, kernels=kernels).show(timed=not options.check_only))
    if not passed:
        sys.exit("those studies have none of those kernels, or no device")
    return 0 if all(passed) else 1


if __name__ == "__main__":
    sys.exit(main())
