"""The screens of the gallery, and the looks of each demo."""
