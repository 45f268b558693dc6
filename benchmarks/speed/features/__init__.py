"""Each feature through each interface, with its inputs."""
