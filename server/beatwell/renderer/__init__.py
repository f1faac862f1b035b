"""Makes blocks of audio from frame-stamped ops. It knows nothing of beats, hunters or sockets."""
