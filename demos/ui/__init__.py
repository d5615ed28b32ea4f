"""What the gallery is drawn with: a canvas, and the stages, charts and sliders on it."""
