"""Points editable installs at the workspace instead of the user's tree.

Python runs this at start-up, after the .pth files have had their say.
"""

import os
import sys


def _redirect():
    here = os.path.dirname(os.path.abspath(__file__))
    workspace = os.path.dirname(os.path.dirname(here))
    project = os.environ.get("AGENTLOOP_PROJECT_DIR")

    def within(path, folder):
        return path == folder or path.startswith(folder.rstrip(os.sep) + os.sep)

    def moved(path):
        if not project or not isinstance(path, str) or not os.path.isabs(path):
            return path
        real = os.path.realpath(path)
        if not within(real, project) or within(real, workspace):
            return path
        inside = os.path.relpath(real, project)
        if {"site-packages", "dist-packages"} & set(inside.split(os.sep)):
            return path
        for prefix in map(os.path.realpath, (sys.prefix, getattr(sys, "base_prefix", sys.prefix))):
            if prefix != project and within(prefix, project) and within(real, prefix):
                return path
        # Even if the workspace lacks it: an error is better than the user's code.
        return os.path.normpath(os.path.join(workspace, inside))

    def move_values(table):
        for key, value in list(table.items()):
            table[key] = [moved(item) for item in value] if isinstance(value, list) else moved(value)

    sys.path[:] = [moved(entry) for entry in sys.path]
    for name, module in list(sys.modules.items()):
        if name.startswith("__editable__"):  # setuptools
            move_values(getattr(module, "MAPPING", {}))
            move_values(getattr(module, "NAMESPACES", {}))
    for finder in sys.meta_path:
        move_values(getattr(finder, "_redirections", {}))  # hatchling and pdm, by way of editables

    # Run the sitecustomize that this one hides, if there is one.
    entries, own = sys.path[:], sys.modules.pop(__name__)
    sys.path[:] = [entry for entry in entries if entry != here]
    try:
        __import__(__name__)
    except ImportError:
        pass
    finally:
        sys.modules.setdefault(__name__, own)
        if here in entries:
            sys.path.insert(entries.index(here), here)


_redirect()
