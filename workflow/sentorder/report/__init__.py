"""Tables and figures, from the files that the other stages wrote."""
