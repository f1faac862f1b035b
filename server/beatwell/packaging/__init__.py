"""Makes a folder with the server and a project in it, for a machine that has no Python."""
