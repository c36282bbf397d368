"""The command line. docs/commands.md describes what of it is public."""
