import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def reference(pytestconfig):
    """The folder of outside data with certified answers, which is not part of the project."""
    folder = os.environ.get("CURVEFIT_REFERENCE_DATA")
    if not folder and pytestconfig.option.keyword.lower().startswith("nist"):
        # The manual's validation command, where skipping everything would look like a pass.
        message = (
            "Nothing was validated: set CURVEFIT_REFERENCE_DATA to the folder of NIST's files."
        )
        pytest.exit(message, returncode=1)
    if not folder:
        pytest.skip("CURVEFIT_REFERENCE_DATA is not set")
    return Path(folder)


@pytest.fixture(scope="session")
def pitfalls():
    return Path(__file__).parent / "data" / "pitfalls"
