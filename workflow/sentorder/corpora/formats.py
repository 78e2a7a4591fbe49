"""The table of corpus formats. A reader serves the tasks whose function it defines."""

READ_FUNCTIONS = {"ordering": "read", "titles": "read_sections", "summaries": "read_clusters"}

READERS = {
    "aan": "sentorder.corpora.readers.aan",
    "anthology": "sentorder.corpora.readers.anthology",
    "arxiv": "sentorder.corpora.readers.arxiv",
    "authors": "sentorder.corpora.readers.authors",
    "btsort": "sentorder.corpora.readers.btsort",
    "documents": "sentorder.corpora.readers.own_files",
    "eos": "sentorder.corpora.readers.eos",
    "fairytales": "sentorder.corpora.readers.fairytales",
    "fewsum": "sentorder.corpora.readers.fewsum",
    "headlines": "sentorder.corpora.readers.headlines",
    "markdown": "sentorder.corpora.readers.markdown",
    "news": "sentorder.corpora.readers.news",
    "nsf": "sentorder.corpora.readers.nsf",
    "pages": "sentorder.corpora.readers.pages",
    "protocols": "sentorder.corpora.readers.protocols",
    "recipes": "sentorder.corpora.readers.recipes",
    "sind": "sentorder.corpora.readers.sind",
    "storybooks": "sentorder.corpora.readers.storybooks",
    "wikipedia": "sentorder.corpora.readers.wikipedia",
}
