"""Label formats, read and written; masks to outlines and back."""
