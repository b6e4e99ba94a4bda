"""The release. The build reads it here."""

__version__ = "0.3.0"
