"""Title generation, with two kinds of model.

The title model (`model.py`) is that of the randomized decoding paper (Deshpande et al., 2007): it
may join any words of the text. The phrase model (`phrase_model.py`), which the package ships,
shortens one sentence of the text.
"""
