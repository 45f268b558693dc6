"""The published methods. Each is one network that scores every concept by itself."""
