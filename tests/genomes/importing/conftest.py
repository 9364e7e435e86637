import pytest

from genomes.importing.ingest import File, ingest
from genomes.importing.readers import read_file


@pytest.fixture
def saved(tmp_path):
    def save(content, name="file"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    """The file has no extension, so its format must be found from its content."""
    return lambda content: read_file(saved(content), "file")


@pytest.fixture
def put(lab, saved):
    return lambda content, name="file": ingest(files=[File(saved(content, name), name)], project=lambda: lab.project)
