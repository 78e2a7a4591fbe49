"""What `sentorder evaluate` reads: results made outside the workflow."""
