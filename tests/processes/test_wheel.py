import zipfile

from hatchling.builders.wheel import WheelBuilder

from tests.support.services import ROOT


def test_the_wheel_carries_every_file_that_the_product_reads(settings, tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        packed = set(archive.namelist())
    places = dict.fromkeys(["templates", "static", "docs"], "ideagene/") | dict.fromkeys(settings.PRODUCT_APPS, "")
    needed = {
        prefix + path.relative_to(ROOT).as_posix()
        for folder, prefix in places.items()
        for path in (ROOT / folder).rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {"genomes/sample/detection.toml", "annotation/diffs/guidelines.md", "ideagene/static/icon.svg"} <= needed
    assert (needed | {"ideagene/mkdocs.yml"}) - packed == set()
