"""Opens Excel and Word files, which are zip archives, once their unpacked size is known to be safe."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from zipfile import ZipFile

from workings.errors import InputError
from workings.files import Source, TooLarge
from workings.worksheets.sheet import Sheet

_BYTES_A_CELL = 10  # no cell that holds anything is stored in fewer


@contextmanager
def _blaming(source: Source) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except Exception as error:  # for a damaged file, the zip, XML and Office libraries raise errors of any kind
        raise InputError(
            f"{source.name} is damaged, or is not an Excel or Word file; open it and save it again."
        ) from error


def read_office(source: Source, column: str | None, max_unpacked_bytes: int) -> Sheet:
    with _blaming(source):
        with ZipFile(source.path) as archive:
            members = archive.infolist()
        # A size that is understated does no harm: zipfile stops reading there.
        if sum(member.file_size for member in members) > max_unpacked_bytes:
            raise TooLarge(f"{source.name} unpacks to more than {max_unpacked_bytes / 10**6:g} MB; split it.")
        folders = {member.filename.partition("/")[0] for member in members}
        if "word" in folders:
            from workings.worksheets.word import read_document

            return read_document(source, column)
        if "xl" in folders:
            from workings.worksheets.excel import read_workbook

            warnings.filterwarnings("ignore", module="openpyxl")  # about what would be lost if the file were saved
            return read_workbook(source, column, max_cells=max_unpacked_bytes // _BYTES_A_CELL)
    raise InputError(f"{source.name} is an archive, but not an .xlsx or .docx file; save it as one of those.")
