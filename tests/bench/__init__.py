"""Benchmarks. docs/contributing/performance.md gives their methods."""
