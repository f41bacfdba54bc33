"""Files that ship with the app: icons, samples, the report template and the manual."""

from pathlib import Path

FOLDER = Path(__file__).parent
