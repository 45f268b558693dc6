"""The taxonomy editor's routes."""

from fastapi import APIRouter

from tagger.services.home import Home


def editing_routes(home: Home) -> APIRouter:
    return APIRouter(prefix="/api")
