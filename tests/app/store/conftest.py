"""Any module of the store may declare indexes, so the metadata is whole only once all are imported."""

import importlib
import pkgutil

import app.store

for module in pkgutil.iter_modules(app.store.__path__):
    importlib.import_module(f"app.store.{module.name}")
