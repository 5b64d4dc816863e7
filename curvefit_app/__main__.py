"""python -m curvefit_app, and where the self-contained application starts."""

import sys
from pathlib import Path

if __name__ == "__main__":
    if getattr(sys, "frozen", False):
        import multiprocessing

        multiprocessing.freeze_support()  # a batch's workers are this same program, started again
    if Path(sys.executable).stem.lower() in ("curvefit-window", "pythonw"):
        from curvefit_app import launch

        sys.exit(launch.main())
    from curvefit_app.cli import main

    sys.exit(main())
