"""Decides, without a model, whether a patch is proven."""
