"""Fixtures for the tests of the command line. All of them work in an empty temporary folder."""

import json
import shutil

import pytest

from project import ROOT


@pytest.fixture
def cases(sentorder):
    """Copy the sample files of tests/cases/ into the current folder."""
    shutil.copytree(ROOT / "tests/cases", ".", dirs_exist_ok=True)


@pytest.fixture
def with_model(sentorder, tiny_model):
    """Run a command with the tiny model, and return its output."""

    def run(*arguments, **options):
        return sentorder(*arguments, "-m", tiny_model, **options)

    return run


@pytest.fixture
def json_records(sentorder):
    """Run a command with `--json`, and return its records."""

    def run(*arguments):
        return [json.loads(line) for line in sentorder(*arguments, "--json").splitlines()]

    return run


@pytest.fixture
def order_records(json_records, tiny_model):
    """Run `order --json` with the tiny model, and return its records."""

    def run(*arguments):
        return json_records("order", *arguments, "-m", tiny_model)

    return run


@pytest.fixture
def metrics(json_records):
    """Run `evaluate --json`, and return the first row of its results."""

    def run(*arguments):
        (report,) = json_records("evaluate", *arguments)
        return report["results"][0]

    return run
