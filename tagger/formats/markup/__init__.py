"""Reading XML, and writing its markup back around the tokens as `vrt`."""
