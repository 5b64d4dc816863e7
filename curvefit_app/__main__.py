"""python -m curvefit_app"""

import sys

from curvefit_app.cli import main

if __name__ == "__main__":
    sys.exit(main())
