"""Chat, its tools and its memory."""
