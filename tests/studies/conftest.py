import pytest

from stratnet import studies


@pytest.fixture
def declared():
    """Run a study, and check that its files are those that it declares in advance."""

    def run(name, **options):
        study = studies.reproduce(name, **options)
        tables = ["claims.csv", *(f"{table.name}.csv" for table in study.tables)]
        figures = [f"{f.name}.{kind}" for f in study.figures for kind in ("png", "svg", "pdf")]
        assert sorted(studies.files_of(name)) == sorted(tables + figures)
        return study

    return run
