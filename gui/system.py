"""Saying why there is no window. Run as a module, it lists the Debian packages that Qt lacks."""

import ctypes
import os
import sys

_DEBIAN_PACKAGES = {
    "libEGL.so.1": "libegl1",
    "libGL.so.1": "libgl1",
    "libX11-xcb.so.1": "libx11-xcb1",
    "libdbus-1.so.3": "libdbus-1-3",
    "libfontconfig.so.1": "libfontconfig1",
    "libglib-2.0.so.0": "libglib2.0-0",
    "libxcb-cursor.so.0": "libxcb-cursor0",
    "libxcb-icccm.so.4": "libxcb-icccm4",
    "libxcb-image.so.0": "libxcb-image0",
    "libxcb-keysyms.so.1": "libxcb-keysyms1",
    "libxcb-randr.so.0": "libxcb-randr0",
    "libxcb-render-util.so.0": "libxcb-render-util0",
    "libxcb-shape.so.0": "libxcb-shape0",
    "libxcb-sync.so.1": "libxcb-sync1",
    "libxcb-xfixes.so.0": "libxcb-xfixes0",
    "libxkbcommon-x11.so.0": "libxkbcommon-x11-0",
}


def missing_libraries() -> list[str]:
    missing = []
    for library in _DEBIAN_PACKAGES if sys.platform == "linux" else ():
        try:
            ctypes.CDLL(library)
        except OSError:
            missing.append(library)
    return missing


def missing_packages() -> str:
    return " ".join(_DEBIAN_PACKAGES[library] for library in missing_libraries())


def why_no_window(detail: str, qt_loaded: bool) -> str:
    """One sentence on what to do, once Qt has failed with `detail`."""
    display = os.environ.get("WAYLAND_DISPLAY") or os.environ.get("DISPLAY")
    if qt_loaded and sys.platform == "linux" and not display:
        return (
            "Digitree needs a display, so start it from a desktop or over `ssh -X`, "
            "or use digitree-cli, which needs none."
        )
    if missing := missing_libraries():
        return (
            f"Digitree's window needs {', '.join(missing)}; on Debian or Ubuntu, "
            f"run: sudo apt-get install {missing_packages()}"
        )
    if qt_loaded:
        return (
            f"Digitree could not open its window ({detail}), "
            "so check DISPLAY and QT_QPA_PLATFORM, or use digitree-cli."
        )
    return (
        f"Digitree could not load Qt ({detail}), so install what is missing, or use digitree-cli."
    )


def message_box(text: str) -> None:
    """Windows' own, which works when Qt does not. Only there does a command lack a console."""
    if sys.platform == "win32":
        ctypes.windll.user32.MessageBoxW(None, text, "Digitree", 0)


if __name__ == "__main__":
    print(missing_packages())
