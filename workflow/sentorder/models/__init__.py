"""What every network needs: the hub, devices, cards, weights, 8-bit graphs and training."""
