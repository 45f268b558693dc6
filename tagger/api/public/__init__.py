"""The routes for other programs, which the OpenAPI description holds."""
