"""The endings of Surecut's own files. Light to import."""

PROJECT_SUFFIX = ".surecut"
MODEL_SUFFIX = ".surecut-model"
