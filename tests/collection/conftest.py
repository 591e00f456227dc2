import csv
import shutil

import pytest


@pytest.fixture
def myths(sample_path, tmp_path):
    """A copy of the sample corpus, beside which decisions can be recorded."""
    return shutil.copy(sample_path, tmp_path / "myths.csv")


class Table:
    """A CSV file that a test edits as a curator would."""

    def __init__(self, path, rows=None):
        self.path = path
        if rows is not None:
            self.write(rows)

    def read(self):
        with self.path.open(newline="", encoding="utf-8") as file:
            return list(csv.DictReader(file))

    def write(self, rows):
        with self.path.open("w", newline="", encoding="utf-8") as file:
            writer = csv.DictWriter(file, list(rows[0]), restval="")
            writer.writeheader()
            writer.writerows(rows)

    def edit(self, row, **cells):
        rows = self.read()
        rows[row] |= cells
        self.write(rows)


@pytest.fixture(scope="session")
def table():
    return Table
