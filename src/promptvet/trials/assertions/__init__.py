"""What a case expects of a reply: how it is written, and how it is checked."""
