"""The worker: it reads, tags, runs long jobs and keeps the schedule. Only it imports DBOS."""
