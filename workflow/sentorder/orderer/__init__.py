"""The public `Orderer` and its results, and the code to load, train and ship its models."""
