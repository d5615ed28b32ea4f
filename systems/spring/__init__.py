"""Spring-damper contacts."""
