"""What every package stands on: errors, limits, stored files, settings and progress."""
