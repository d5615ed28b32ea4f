"""The conformance suite and the cross-check, which `carom.testing` makes public."""
