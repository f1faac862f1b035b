"""Makes blocks of audio from frame-stamped ops. It knows nothing of beats, games or sockets."""
