"""The former home of load_model, until its last importer has moved."""

from surecut.api.loading import load_model

__all__ = ["load_model"]
