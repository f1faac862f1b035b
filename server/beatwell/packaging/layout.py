"""What is where in a package."""

import os

PROGRAM = "beatwell.exe" if os.name == "nt" else "beatwell"
RUNTIME = "runtime"
PROJECT = "project"
NOTICES = "NOTICES.txt"
GODOT_IGNORE = ".gdignore"
"""Keeps Godot from importing the folder, when it lies in a game's project."""
HASHES = f"{RUNTIME}/project-hashes.json"
"""Of the project's files as they were packaged. They show whether anyone has worked on that copy since."""

ENTRIES = (PROGRAM, RUNTIME, PROJECT, NOTICES, GODOT_IGNORE)

BUILT = "package"
"""Its name while it is being built."""
