"""python -m curvefit_app, and where the self-contained application starts."""

import multiprocessing
import sys

if __name__ == "__main__":
    multiprocessing.freeze_support()  # a batch's workers are this same program, started again
    from curvefit_app.cli import main

    sys.exit(main())
