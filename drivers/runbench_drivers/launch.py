"""Starts the worker under any interpreter: `python launch.py JOB`.

Putting this package's parent on the path would also expose runbench's own site-packages, whose engines
would shadow the ones that the interpreter was chosen for.
"""

import importlib.util
import sys
from pathlib import Path

if __name__ == "__main__":
    package = Path(__file__).resolve().parent
    sys.path[:] = [entry for entry in sys.path if entry != str(package)]
    spec = importlib.util.spec_from_file_location("runbench_drivers", package / "__init__.py")
    assert spec and spec.loader
    sys.modules[spec.name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(sys.modules[spec.name])

    from runbench_drivers.worker import main

    main(sys.argv[1])
