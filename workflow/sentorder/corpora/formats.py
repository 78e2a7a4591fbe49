"""The table of corpus formats."""

READERS = {
    "aan": "sentorder.corpora.readers.aan",
    "authors": "sentorder.corpora.readers.authors",
    "btsort": "sentorder.corpora.readers.btsort",
    "eos": "sentorder.corpora.readers.eos",
    "news": "sentorder.corpora.readers.news",
    "nsf": "sentorder.corpora.readers.nsf",
    "sind": "sentorder.corpora.readers.sind",
}
