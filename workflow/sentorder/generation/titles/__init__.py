"""Title generation, after Deshpande, Barzilay and Karger (NAACL 2007)."""
