"""The Arcade plug-in: the only part of the engine that knows sprites, frames and clockwise degrees."""
