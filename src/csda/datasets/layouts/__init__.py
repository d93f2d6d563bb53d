"""One module a layout. Each pairs photos with their labels, and opens no image."""
