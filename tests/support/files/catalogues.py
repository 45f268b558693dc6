"""Makes small catalogues and archives. Their records are model-written."""

import io
import zipfile

import pymarc

from tagger.formats.catalogues.detection import catalogue_format
from tagger.formats.catalogues.reading import read_catalogue


def read(content, name="records", roles=None):
    return read_catalogue(catalogue_format(name, content), name, content, roles)


def marc(*lines, leader="00000nam a2200000 a 4500"):
    """Each line is as MarcEdit shows it: "245 10$aTitle"."""
    record = pymarc.Record(leader=leader)
    for line in lines:
        tag, rest = line[:3], line[4:]
        if tag < "010":
            record.add_field(pymarc.Field(tag, data=rest))
        else:
            subfields = [pymarc.Subfield(each[0], each[1:]) for each in rest.split("$")[1:]]
            record.add_field(pymarc.Field(tag, pymarc.Indicators(*rest[:2]), subfields))
    return record


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()
