"""The registry of corpus formats. Readers are named by module, and imported only when needed."""

# For each task, the function that a reader must define to support it.
READ_FUNCTIONS = {"ordering": "read", "titles": "read_sections", "summaries": "read_clusters"}

# For each value of a corpus's `format`, the module that reads it.
READERS = {
    "aan": "sentorder.corpora.readers.aan",
    "anthology": "sentorder.corpora.readers.anthology",
    "arxiv": "sentorder.corpora.readers.arxiv",
    "authors": "sentorder.corpora.readers.authors",
    "btsort": "sentorder.corpora.readers.btsort",
    "cookbooks": "sentorder.corpora.readers.cookbooks",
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
