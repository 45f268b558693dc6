"""The Library page's routes."""

from fastapi import APIRouter

from tagger.services.home import Home


def library_routes(home: Home) -> APIRouter:
    return APIRouter(prefix="/api")
