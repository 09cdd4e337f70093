"""From a photo to an aligned face, and back."""
