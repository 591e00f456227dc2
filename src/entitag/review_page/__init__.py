"""The review page: its server, the queues that it asks from, and the model behind it."""
