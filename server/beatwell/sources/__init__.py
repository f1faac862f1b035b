"""FairQueue patches into clips, and keeps them."""
