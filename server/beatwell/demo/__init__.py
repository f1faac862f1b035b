"""Short scenes, played over OSC as a game would play them."""
