"""Motion between contacts."""
