"""Tables and figures as files. Text stays text in each."""
