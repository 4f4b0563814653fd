"""Documents, subtitles, string tables and reviews: text in, text out, and no model."""
