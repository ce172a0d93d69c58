import signal
from pathlib import Path

import pytest
from hypothesis import settings

from tests.browsers import chromium, firefox, visit  # noqa: F401

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of outside files beside the checkout; they may not be committed."""
    folder = Path(__file__).resolve().parents[2] / "shared"
    if not folder.is_dir():
        pytest.skip("needs the third-party files in ../shared")
    return folder


@pytest.fixture(params=["implicit", "explicit"])
def method(request):
    return request.param


@pytest.hookimpl(wrapper=True)
def pytest_runtest_call(item):
    """`explicit_refuses(what, **parameters)` names the cases that this method must refuse."""
    marker = item.get_closest_marker("explicit_refuses")
    case = {"method": "explicit", **marker.kwargs} if marker else {}
    if not case or any(item.callspec.params[name] != value for name, value in case.items()):
        return (yield)
    with pytest.raises(ValueError, match=f"'explicit', which cannot run the {marker.args[0]}"):
        yield


@pytest.fixture
def within(request):
    """Assert that an error is at most what is allowed. `pytest --errors` lists both."""

    def check(error, allowed):
        request.node.user_properties.append(("error", f"{error:.2g} of {allowed:g}"))
        assert error <= allowed

    return check


def pytest_addoption(parser):
    parser.addoption("--errors", action="store_true", help="list the measured errors")


def pytest_terminal_summary(terminalreporter, config):
    for report in terminalreporter.getreports("passed") if config.getoption("errors") else ():
        if errors := [text for name, text in report.user_properties if name == "error"]:
            terminalreporter.write_line(f"{report.head_line}: {', '.join(errors)}")


@pytest.fixture(scope="session", autouse=True)
def _own_cache(tmp_path_factory):
    """Keep the tests' laws out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("FEMRIGID_CACHE", str(tmp_path_factory.mktemp("laws")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_works():
    """A job in the background inherits an ignored SIGINT, and tests of Ctrl-C would never end."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
