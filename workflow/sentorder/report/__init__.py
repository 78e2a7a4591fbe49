"""Tables, figures and summary pages, built from the files that earlier stages wrote."""
