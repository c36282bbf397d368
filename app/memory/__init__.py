"""Filling a repository's memory from git and GitHub, and keeping it and the caches up to date."""
