"""Work on text that is already partly in order: apply constraints, check it, or insert a unit."""
