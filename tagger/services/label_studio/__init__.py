"""Pushes documents to a Label Studio server, and pulls annotations back."""

from tagger.services.label_studio.client import Server
from tagger.services.label_studio.pulling import pull
from tagger.services.label_studio.pushing import push
from tagger.services.label_studio.servers import known_server, save_server

__all__ = ["Server", "known_server", "pull", "push", "save_server"]
