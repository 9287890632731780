"""Text read as a file would be."""

from dimred_core.data.loading import Reading, load_upload


def read(text, **options):
    content = text if isinstance(text, bytes) else text.encode()
    return load_upload(content, "table.csv", Reading(**options))


def codes(table):
    return [note.code for note in table.notes]
