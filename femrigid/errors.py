"""The errors that femrigid raises, and its warning."""

from typing import Any

from femrigid._pickles import public


@public
class FemrigidWarning(UserWarning):
    """The work goes on, but perhaps not as you meant it."""


@public
class FemrigidError(Exception):
    """Base of every error that femrigid raises on purpose."""


@public
class MeshError(FemrigidError, ValueError):
    """A mesh, or the file that should hold one, cannot be used."""


@public
class ModelError(FemrigidError, ValueError):
    """A component, a model or an argument of an analysis cannot be used."""


class UnknownName(ModelError, KeyError):
    """A model or a result has no such component."""

    __str__ = Exception.__str__


@public
class SolverError(FemrigidError):
    """An analysis cannot go on. `result` holds the frames up to the failure, if there are any."""

    def __init__(self, message: str, result: Any = None) -> None:
        super().__init__(message)
        self.result = result
