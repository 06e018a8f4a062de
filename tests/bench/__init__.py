"""Benchmarks. They run inside scripts/vm."""
