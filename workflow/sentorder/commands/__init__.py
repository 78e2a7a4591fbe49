"""The `sentorder` command. Each module imports its heavy libraries only when it runs."""
