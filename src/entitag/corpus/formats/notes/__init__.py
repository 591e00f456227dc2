"""Notes in Markdown or plain text, with their tags in front matter or inline."""
