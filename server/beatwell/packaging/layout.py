"""What is where in a package."""

PROGRAMS = ("beatwell", "beatwell.exe")
"""A package has one of them."""
RUNTIME = "runtime"
PROJECT = "project"
NOTICES = "NOTICES.txt"
GODOT_IGNORE = ".gdignore"
"""Keeps Godot from importing the folder, when it lies in a game's project."""
HASHES = f"{RUNTIME}/project-hashes.json"
"""Of the project's files as they were packaged. They show whether anyone has worked on that copy since."""

ENTRIES = (*PROGRAMS, RUNTIME, PROJECT, NOTICES, GODOT_IGNORE)

BUILT = "package"
"""Its name while it is being built."""
