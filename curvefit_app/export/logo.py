"""A lab's logo, as a small PNG that settings and methods can carry with them."""

import warnings
from io import BytesIO
from pathlib import Path

from curvefit_app.errors import CurvefitError

_MOST_BYTES = 10_000_000
_MOST_PIXELS = 25_000_000
_KEPT_PIXELS = 600, 200  # about 350 dpi in the report's heading
_TOO_LARGE = (
    f"The limit for a logo is {_MOST_BYTES // 10**6} MB and {_MOST_PIXELS // 10**6} million pixels."
)


def read_logo(path: Path) -> bytes:
    try:
        with path.open("rb") as file:
            return small_logo(file.read(_MOST_BYTES + 1))
    except OSError as error:
        reason = str(error.strerror).lower()
        raise CurvefitError(f"Cannot read the logo {path.name}: {reason}.") from error


def small_logo(data: bytes) -> bytes:
    """From a PNG or a JPEG."""
    from PIL import Image, ImageOps

    if len(data) > _MOST_BYTES:
        raise CurvefitError(_TOO_LARGE)
    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = Image.open(BytesIO(data), formats=["PNG", "JPEG"])
        if image.width * image.height > _MOST_PIXELS:
            raise CurvefitError(_TOO_LARGE)
        small = ImageOps.exif_transpose(image).convert("RGBA")
    except Image.DecompressionBombError as error:
        raise CurvefitError(_TOO_LARGE) from error
    except (OSError, ValueError, SyntaxError) as error:
        raise CurvefitError("The logo is damaged, or is not a PNG or JPEG picture.") from error
    small.thumbnail(_KEPT_PIXELS)
    small.info.clear()  # a colour profile would no longer suit it
    small.save(file := BytesIO(), "PNG")
    return file.getvalue()
