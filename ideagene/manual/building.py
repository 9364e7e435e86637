"""Building the manual into the data folder's cache, the first time that somebody opens it."""

import hashlib
import shutil
from functools import cache
from pathlib import Path

from django.conf import settings
from django.contrib.staticfiles import finders
from django.utils import translation
from filelock import FileLock

from ideagene.environment import make_folder
from ideagene.manual.reference import GENERATED

# The theme stands on these files of the product. The build copies them, so that the site needs no server.
STATIC_FILES = ("icon.svg", "css/tokens.css", "css/base.css", "css/manual.css", "js/manual-search.js")
_HERE = Path(__file__).parent


def built_manual() -> Path:
    """The folder of the built site. It is named after the digest of its sources, and appears whole or not at all."""
    with translation.override(settings.LANGUAGE_CODE):
        folder = settings.MANUAL_CACHE / _digest(settings.MANUAL_CONFIG)
        if not folder.is_dir():
            with FileLock(make_folder(folder.parent) / "lock"):
                if not folder.is_dir():
                    for outdated in filter(Path.is_dir, folder.parent.iterdir()):
                        shutil.rmtree(outdated)
                    build_manual(folder.with_suffix(".part"))
                    folder.with_suffix(".part").rename(folder)
    return folder


@cache
def files_in(folder: Path) -> dict[str, Path]:
    """The files of a built site, by their paths in it. A site never changes once it is built."""
    return {path.relative_to(folder).as_posix(): path for path in folder.rglob("*") if path.is_file()}


def build_manual(folder: Path, *, strict: bool = False) -> None:
    """With `strict`, a broken link or anchor stops the build, and so does a page that the navigation lacks."""
    from mkdocs.commands.build import build
    from mkdocs.config import load_config

    # mkdocs.yml names the theme and the hooks by their paths in a checkout, which a wheel does not keep.
    config = load_config(
        str(settings.MANUAL_CONFIG),
        site_dir=str(folder),
        strict=strict,
        theme={"name": None, "custom_dir": str(_HERE / "theme"), "search_index_only": True},
        hooks=[str(_HERE / "hooks.py")],
        watch=[],
        extra={"is_served": True},
    )
    build(config)


@cache
def _digest(config: Path) -> str:
    own = [*(config.parent / "docs").rglob("*"), *_HERE.glob("*.py"), *(_HERE / "theme").iterdir()]
    digest = hashlib.sha256("".join(generate() for generate in GENERATED.values()).encode())
    for path in [config, *sorted(own), *(Path(str(finders.find(name))) for name in STATIC_FILES)]:
        if path.is_file():
            digest.update(path.name.encode() + path.read_bytes())
    return digest.hexdigest()[:16]
