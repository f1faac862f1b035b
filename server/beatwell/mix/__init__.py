"""The mix: buses, effects, beds and reverbs as a graph for the renderer, and the controls that move them."""
