import pytest

from workings.worksheets import read_sheet


@pytest.fixture
def sheet_of(tmp_path):
    """Reads a file of this name and content."""

    def read(name, content, column=None):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return read_sheet(tmp_path / name, column)

    return read
