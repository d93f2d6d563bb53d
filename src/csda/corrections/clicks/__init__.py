"""Mend a mask by clicking on what is blade and on what is not."""
