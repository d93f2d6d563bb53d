"""The review app: a page in the browser that mends the masks of an output folder."""
