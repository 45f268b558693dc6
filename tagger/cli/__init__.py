"""The tagger command. Each command imports what it needs as it runs, so that it starts fast."""
