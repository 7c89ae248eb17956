"""What Qt needs from a Linux system. Without it Qt aborts with a message that names no cure."""

import ctypes
import os
import sys

# Each library with its package on Debian or Ubuntu, and on Fedora.
ALWAYS = {
    "libEGL.so.1": ("libegl1", "libglvnd-egl"),
    "libGL.so.1": ("libgl1", "libglvnd-glx"),
    "libdbus-1.so.3": ("libdbus-1-3", "dbus-libs"),
    "libfontconfig.so.1": ("libfontconfig1", "fontconfig"),
    "libglib-2.0.so.0": ("libglib2.0-0", "glib2"),
    "libxkbcommon.so.0": ("libxkbcommon0", "libxkbcommon"),
}
FOR_X11 = {
    "libxcb-cursor.so.0": ("libxcb-cursor0", "xcb-util-cursor"),
    "libxcb-icccm.so.4": ("libxcb-icccm4", "xcb-util-wm"),
    "libxcb-keysyms.so.1": ("libxcb-keysyms1", "xcb-util-keysyms"),
    "libxcb-randr.so.0": ("libxcb-randr0", "libxcb"),
    "libxcb-shape.so.0": ("libxcb-shape0", "libxcb"),
    "libxcb-xfixes.so.0": ("libxcb-xfixes0", "libxcb"),
    "libxkbcommon-x11.so.0": ("libxkbcommon-x11-0", "libxkbcommon-x11"),
}


def missing_requirement() -> str:
    """Why the window cannot open here and what to do about it, or nothing."""
    if sys.platform != "linux":
        return ""
    chosen = os.environ.get("QT_QPA_PLATFORM") or ("wayland" if os.environ.get("WAYLAND_DISPLAY") else "xcb")
    needed = ALWAYS | (FOR_X11 if chosen == "xcb" else {})
    if missing := [name for name in needed if not _loads(name)]:
        debian, fedora = (
            " ".join(dict.fromkeys(needed[name][system] for name in missing)) for system in (0, 1)
        )
        return (
            f"Qt needs {', '.join(missing)}.\n"
            f"  On Debian or Ubuntu: sudo apt install {debian}\n  On Fedora: sudo dnf install {fedora}"
        )
    if chosen == "xcb" and not os.environ.get("DISPLAY"):
        return "There is no screen to open a window on. curvesieve-cli works without one."
    return ""


def _loads(library: str) -> bool:
    try:
        ctypes.CDLL(library)
    except OSError:
        return False
    return True
