"""Reading text, writing atomically, and the container for stored arrays."""
