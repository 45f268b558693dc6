"""The review desk's routes."""

from fastapi import APIRouter

from tagger.services.home import Home


def desk_routes(home: Home) -> APIRouter:
    return APIRouter(prefix="/api")
