"""The world, its storage, and the numeric machinery that systems share."""
