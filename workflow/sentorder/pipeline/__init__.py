"""What the rules in workflow/rules/ stand on: settings, keys, and the released paths."""
