"""What runs in a process of its own, so that it can be capped and its memory measured."""
