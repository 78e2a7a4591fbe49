"""The `pages` reader, which turns Markdown pages into passages."""

import tarfile

import pytest

from sentorder.corpora.documents import read_documents, write_documents
from sentorder.corpora.readers import pages

REPEATED = "Open the console. Choose a region.\n"
PAGE = f"""\
# Keys

**Note.** A key is secret. It is shown once. Make one as follows:

1. Ask for it.
2. Copy it.

One sentence alone.

{REPEATED}"""


@pytest.fixture
def site(tmp_path):
    docs = tmp_path / "site" / "docs"
    docs.mkdir(parents=True)
    (docs / "a.md").write_text(PAGE.replace("\n", "\r\n"), "utf-8-sig")
    (docs / "b.MDX").write_text(f"# Regions\n\n{REPEATED}")
    (docs / "c.txt").write_text("No page. Not read.")
    return tmp_path / "site"


def test_each_passage_becomes_a_document_and_is_stored_with_its_context(site, tmp_path):
    documents = list(pages.read({"site": site}, pages.Options(dev_share=0, test_share=0)))
    assert [(len(d.sentences), d.first_stays, d.last_stays) for d in documents] == [
        (4, True, True),
        (2, False, False),
        (2, False, False),
    ]
    assert documents[-1].context == "Keys\nOne sentence alone."
    write_documents(tmp_path / "a.parquet", documents)
    assert read_documents(tmp_path / "a.parquet") == documents


def test_an_archive_is_read_like_a_folder_but_only_under_the_listed_folders(site, tmp_path):
    options = pages.Options(folders=("docs/",))
    expected = list(pages.read({"site": site}, options))
    (site / "README.md").write_text("It is a site. It has pages.\n")
    with tarfile.open(tmp_path / "a.tar.gz", "w:gz") as archive:
        archive.add(site, "site-1234")
    assert list(pages.read({"site": tmp_path / "a.tar.gz"}, options)) == expected
