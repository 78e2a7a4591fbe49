"""Decoders that select k units and order them. Each is registered in `decoding.select`.

Kernels take a `Graph` unpacked into its five arrays, so they are called as `kernel(*graph, ...)`.
"""
