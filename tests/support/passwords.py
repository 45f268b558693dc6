"""Real hashes are slow on purpose, so only the tests' new interpreters make them."""

from argon2 import PasswordHasher

from tagger.services.accounts import credentials


def cheapen_passwords():
    credentials._hasher = PasswordHasher(time_cost=1, memory_cost=8, parallelism=1)
