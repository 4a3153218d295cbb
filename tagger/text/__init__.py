"""Text as compiled code sees it, and raw prose cut into sentences and tokens."""
