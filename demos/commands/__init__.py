"""What each command of `carom` does."""
