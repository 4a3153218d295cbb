"""XPOS and FEATS: the parts of a joined tag, and the features that choose among such tags."""
