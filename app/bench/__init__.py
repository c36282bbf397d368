"""Benchmarks that anyone can run on a public data set."""
