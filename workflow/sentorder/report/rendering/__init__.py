"""Write tables and figures as Markdown, CSV, LaTeX, PNG and PDF."""
