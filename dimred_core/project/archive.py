"""The `.dimred` file: a zip of JSON and plain arrays. The format is in docs/project-format.md."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path
from typing import IO
from zipfile import ZIP_DEFLATED, ZIP_STORED, ZipFile, ZipInfo

from dimred_core.errors import DimredError
from dimred_core.project import format_1, format_2, format_3
from dimred_core.project.codec import ManifestEncoder, decode
from dimred_core.project.integrity import seal_of, try_out
from dimred_core.project.project import Project

FORMAT_VERSION = 4
# Each gives the next format's manifest.
_UPGRADES = {1: format_1.upgrade, 2: format_2.upgrade, 3: format_3.upgrade}
MOST_UNPACKED_BYTES = 8 * 2**30
_MOST_EXPANSION = 200  # beyond a first 256 MB; real tables shrink about tenfold
_MANIFEST = "project.json"


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """Write a file all at once or not at all, readable by its owner only."""
    handle, temporary = tempfile.mkstemp(dir=path.parent, prefix=f".{path.name}.")
    try:
        with os.fdopen(handle, "wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        Path(temporary).replace(path)
    finally:
        Path(temporary).unlink(missing_ok=True)


def save_project(project: Project, path: Path, compress: bool = True) -> None:
    with replacing(path) as file:
        write_archive(project, file, compress)


def project_bytes(project: Project) -> bytes:
    buffer = BytesIO()
    write_archive(project, buffer)
    return buffer.getvalue()


def write_archive(project: Project, file: IO[bytes], compress: bool = True) -> None:
    encoder = ManifestEncoder()
    stored = encoder.encode(project)
    manifest = {
        "format": "dimred",
        "version": FORMAT_VERSION,
        "seal": seal_of(stored, encoder.members.__getitem__),
        "project": stored,
    }
    members = {_MANIFEST: json.dumps(manifest, indent=1, allow_nan=False).encode()}
    with ZipFile(file, "w") as archive:
        for name, content in (members | encoder.members).items():
            # Floats barely shrink, and squeezing them would take longer than fitting them.
            packing = ZIP_DEFLATED if compress and not name.endswith(".npy") else ZIP_STORED
            # A bare ZipInfo has no time of day, so that equal projects are equal files.
            archive.writestr(ZipInfo(name), content, packing, compresslevel=1)


def open_project(source: Path | bytes) -> Project:
    if isinstance(source, Path) and not source.is_file():
        raise DimredError(f"There is no project file at {source}.")
    try:
        with ZipFile(source if isinstance(source, Path) else BytesIO(source)) as archive:
            return _read(archive)
    except DimredError:
        raise
    except Exception as error:  # Damage can surface as any error of zip, JSON, numpy or a class.
        raise DimredError(
            "This is not a Dimred project, or it was damaged or cut off on the way. "
            "Ask for the .dimred file again, or save it once more."
        ) from error


def _read(archive: ZipFile) -> Project:
    packed = sum(member.compress_size for member in archive.infolist())
    most = min(MOST_UNPACKED_BYTES, 2**28 + _MOST_EXPANSION * packed)
    if sum(member.file_size for member in archive.infolist()) > most:
        raise DimredError(f"This project unpacks to more than {most // 2**20:,} MB, its limit.")
    manifest = json.loads(archive.read(_MANIFEST))
    if manifest["version"] > FORMAT_VERSION:
        raise DimredError(
            f"This project is from a newer Dimred (format {manifest['version']}; this one reads "
            f"up to {FORMAT_VERSION}). Upgrade Dimred to open it."
        )
    stored = manifest["project"]
    is_sealed = manifest["version"] > 1
    sealed_arrays = archive.read if manifest["version"] > 3 else None
    try:
        if is_sealed and manifest["seal"] != seal_of(stored, sealed_arrays):
            raise DimredError("Its fitted models are not as they were saved.")
        for version in range(manifest["version"], FORMAT_VERSION):
            stored = _UPGRADES[version](stored)
        project = decode(stored, archive.read)
        for fitted in () if is_sealed else project.fitted:
            try_out(fitted)
    except DimredError as error:
        raise DimredError(
            f"This project was damaged, or changed outside Dimred. {error} "
            "Ask for the .dimred file again, or save it once more."
        ) from None
    if not isinstance(project, Project):
        raise TypeError("not a project")
    return project
