"""Users' own files: text, JSON Lines, CSV and Parquet. Sentences lose only their outer spaces."""
