import gzip
from dataclasses import replace

import pytest

from tagger.domain.accounts import OPERATOR
from tagger.domain.taxonomy.edits import Add, Describe, Merge
from tagger.errors import InputError
from tagger.services.taxonomy.taxonomies import find_taxonomy, import_taxonomy, load_taxonomy
from tests.support.editing import edit, tree


@pytest.mark.parametrize("format_name", ["skos", "csv"])
def test_an_edited_taxonomy_is_exported_and_imported_again(home, entry, run, tmp_path, format_name):
    edit(home, Add("=Comets", "astronomy", "007"))
    edit(home, Describe("astronomy", synonyms={"fr": ["Ciel; astres"]}, muted="branch"))
    edit(home, Merge("botany", "astronomy"))
    run("taxonomy", "export", "--format", format_name, "--output", file := tmp_path / "copy")
    import_taxonomy(home, OPERATOR, "copy.any.gz", gzip.compress(file.read_bytes()))
    copy = load_taxonomy(home, find_taxonomy(home, "copy"))
    ours = [replace(each, since=1) for each in tree(home).everything.values()]
    assert list(copy.everything.values()) == ours
    assert not import_taxonomy(home, OPERATOR, "subjects", file.read_bytes(), dry_run=True).changes


def test_a_release_keeps_ids_that_are_names_and_a_failed_one_changes_nothing(home):
    import_taxonomy(home, OPERATOR, "subjects.csv", b"level 1,level 2\nArt,Dance\n")
    coded = b"code,level 1,level 2\n1,Art,\n2,Art,Dance\n3,Art,Film\n"
    assert "1 new, 0 retired" in import_taxonomy(home, OPERATOR, "subjects.csv", coded).summary
    with pytest.raises(InputError, match="cycle"):
        import_taxonomy(home, OPERATOR, "subjects.csv", b"id,parent,label\nArt,Art,Art\n")
    assert list(tree(home).concepts) == ["Art", "Dance", "Film"]
