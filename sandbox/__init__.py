"""Repositories, the sandboxes that their code runs in, and the gate that judges a patch."""
