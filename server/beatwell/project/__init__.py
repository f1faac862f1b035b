"""YAML files, read into typed and frozen values."""
