"""The commands, one module for each area. The table finds every module here."""
