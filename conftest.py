"""Settings for this repository's own tests."""

from hypothesis import settings

settings.register_profile("repository", derandomize=True, deadline=None, max_examples=30, database=None)
settings.load_profile("repository")


def pytest_addoption(parser):
    parser.addoption(
        "--impl", metavar="TARGET", help="run only the conformance tests, on TARGET instead of the reference"
    )


def pytest_ignore_collect(collection_path, config):
    if config.getoption("impl") and collection_path.is_file():
        return collection_path.name != "test_conformance.py" or None
    return None


def pytest_pycollect_makeitem(collector, name, obj):
    """The conformance tests depend on `--impl`, which a test module cannot read while it is imported."""
    if name == "conformance":
        collector.obj.test_conformance = obj(collector.config.getoption("impl"))
        return collector.ihook.pytest_pycollect_makeitem(
            collector=collector, name="test_conformance", obj=collector.obj.test_conformance
        )
    return None
