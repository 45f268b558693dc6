"""The schema. Every change to it needs a revision in migrations/versions."""

from importlib import import_module
from pkgutil import iter_modules

# A foreign key names its table, so all of them must be known before any is used.
for _module in iter_modules(__path__):
    import_module(f"{__name__}.{_module.name}")
