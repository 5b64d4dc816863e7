"""The pages of the manual that the window's Help shows."""

from pathlib import Path

_PACKAGE = Path(__file__).parent


def page(name: str) -> str:
    """The Markdown of a page such as 'numbers'. Builds hold a copy; a checkout has docs/."""
    copies = _PACKAGE / "assets" / "help"
    folder = copies if copies.is_dir() else _PACKAGE.parent / "docs"
    return (folder / name).with_suffix(".md").read_text(encoding="utf-8")
