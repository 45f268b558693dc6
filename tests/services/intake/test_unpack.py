from tagger.services.intake.unpack import File, unpacked
from tests.support.files.catalogues import zipped


def test_a_document_with_both_of_annifs_subject_files():
    packed = zipped({"a.key": "Optics\n", "a.tsv": "<http://x.org/1>\tOptik\n", "a.txt": "Lenses"})
    (only,) = unpacked([File("c.zip", lambda: packed)], failures := [])
    assert (only.name, only.subjects[0].ids, failures) == ("c.zip/a.txt", ("http://x.org/1",), [])
