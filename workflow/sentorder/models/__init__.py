"""What all networks share: the model hub, devices, model cards, weights, int8 and training."""
