"""The script behind the `curvesieve` executable."""

import ctypes
import sys

from curvesieve.gui.start import main

if sys.platform == "win32":
    # A windowed program has no console. Options borrow the caller's; a window must outlive it.
    has_options = any(word.startswith("-") for word in sys.argv[1:])
    if has_options and sys.stdout is None and ctypes.windll.kernel32.AttachConsole(-1):
        sys.stdout = sys.stderr = open("CONOUT$", "w", encoding="utf-8")  # noqa: SIM115, PTH123
    # Qt asks Windows for its accent colour in a way that crashes Wine.
    if hasattr(ctypes.windll.ntdll, "wine_get_version"):
        from PySide6.QtGui import QGuiApplication

        QGuiApplication.setDesktopSettingsAware(False)

raise SystemExit(main())
