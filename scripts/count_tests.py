#!/usr/bin/env python3
"""Sums up the cases in Meson's JUnit log as 'N passed, N failed'; fails if any did."""

import argparse
import sys
from collections import Counter
from xml.etree import ElementTree


def verdict(case: ElementTree.Element) -> str:
    if case.find("failure") is not None or case.find("error") is not None:
        return "failed"
    return "skipped" if case.find("skipped") is not None else "passed"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("log")
    parser.add_argument("--failed-at-least", type=int, default=0,
                        help="for a test program that died before it could log a failure")
    arguments = parser.parse_args()

    counts = Counter(verdict(case) for case in ElementTree.parse(arguments.log).iter("testcase"))
    failed = max(counts["failed"], arguments.failed_at_least)
    if counts["skipped"]:
        print(f"{counts['skipped']} skipped")
    print(f"{counts['passed']} passed, {failed} failed")
    return 1 if failed or not counts["passed"] else 0


if __name__ == "__main__":
    sys.exit(main())
