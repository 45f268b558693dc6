"""Reads and writes Label Studio's labelling config, tasks and annotations."""

from tagger.formats.label_studio.config import labelling_config as labelling_config
