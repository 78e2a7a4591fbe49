"""Work on plain strings: split sentences, strip list labels and detect the language."""
