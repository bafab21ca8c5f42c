"""Benchmarks. Run one as ``python -m benchmarks.NAME``; ``--save`` updates docs/benchmarks.md."""
