"""Each module here adds its parts to the feed, with `@part`."""
