"""Hands out documents to review."""

from fastapi import APIRouter

from tagger.services.home import Home


def queue_routes(home: Home) -> APIRouter:
    return APIRouter(prefix="/api")
