import sys

import pytest

from curvesieve.gui import platform_check
from curvesieve.gui.start import main


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux is checked")
def test_a_missing_library_is_answered_with_its_package(monkeypatch, capsys):
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    monkeypatch.setitem(platform_check.FOR_X11, "libnowhere.so.9", ("libnowhere9", "nowhere"))
    assert main([]) == 2
    assert "libnowhere9" in capsys.readouterr().err.split("sudo apt install")[1]
