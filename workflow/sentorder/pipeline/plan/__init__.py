"""What params.yaml means for the rules of one experiment. Each file adds one stage to the plan."""
