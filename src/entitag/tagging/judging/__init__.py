"""A judge's second opinion on a fitted model: asking for it, weighing it, and learning from it."""
