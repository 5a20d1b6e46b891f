"""The templates of new files, and the one way that they are written: never over another."""

from pathlib import Path

TEMPLATES = Path(__file__).parent / "templates"
SAMPLE = TEMPLATES / "agreement.csv"


def create(path: Path, content: bytes) -> bool:
    """Write a new file. False if something is there already, even a broken link."""
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with path.open("xb") as file:
            file.write(content)
    except FileExistsError:
        return False
    return True
