"""The worker: queues, the schedule and child processes. The only package that imports DBOS."""
