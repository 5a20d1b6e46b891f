"""A basis: directions in the states, given or fitted."""

from pathlib import Path
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import BeforeValidator, Field, PlainSerializer, model_validator

from claimtest.language.parts import Part
from claimtest.language.places import SiteName, as_written
from claimtest.language.positions import Positions
from claimtest.spec.fields import InputPath, Text
from claimtest.spec.layers import Layers

Drawn = Literal["random", "shuffled"]

_FITTING = ("toward", "label", "method", "fit_at", "components")


def _as_rows(value: object) -> object:
    try:
        rows = np.atleast_2d(np.asarray(value, np.float64))
    except (TypeError, ValueError):
        rows = np.zeros((1, 1))
    if value is not None and (rows.ndim > 2 or not rows.any(axis=1).all()):
        raise ValueError("expected a list of numbers that are not all 0, or several as long")
    return None if value is None else rows.tolist()


class Elsewhere(Part):
    """Each key that is left out stays as it is where the basis is used."""

    layers: Layers | None = None
    site: SiteName | None = None
    positions: Positions | None = None


class Basis(Part):
    """A vector, or the span of several."""

    file: Annotated[InputPath, PlainSerializer(lambda path: path.name, when_used="json")] | None = (
        None
    )
    """A .npy or .safetensors file of one vector, or of one in each row."""
    vector: Annotated[list[list[float]] | None, BeforeValidator(_as_rows)] = None
    """In place of a file: the numbers themselves."""
    toward: Text | None = None
    """For a fitted vector: the class that it points to. By default, the first row's."""
    label: Text = "class"
    """The column of classes."""
    method: Literal["mean-difference", "logistic", "pca"] = "mean-difference"
    """How it is fitted on the training rows. `pca` needs no classes."""
    components: Annotated[int, Field(ge=1)] = 1
    """For `pca`: how many."""
    fit_at: Annotated[Elsewhere | None, BeforeValidator(as_written)] = None
    """Another layer, site or positions to fit at than those where it is used."""

    _drawn: tuple[Drawn, int] | None = None
    """What stands in for it in an audit, and the number of the draw."""

    @model_validator(mode="after")
    def _given_or_fitted(self) -> Self:
        sources = [key for key in ("file", "vector") if getattr(self, key) is not None]
        keys = [*sources, *(key for key in _FITTING if key in self.model_fields_set)]
        if sources and len(keys) > 1:
            raise ValueError(f'a basis is given or fitted, so "{keys[0]}" takes no "{keys[1]}"')
        if self.components > 1 and self.method != "pca":
            raise ValueError('only "method: pca" gives several components')
        return self

    @property
    def fitted(self) -> bool:
        return self.file is None and self.vector is None

    @property
    def has_classes(self) -> bool:
        return self.fitted and (self.method != "pca" or self.toward is not None)

    def drawn(self, kind: Drawn, draw: int) -> Self:
        copy = self.model_copy()
        copy._drawn = kind, draw
        return copy


def _spelled_out(value: object) -> object:
    if isinstance(value, str | Path):
        return {"file": value}
    return {"vector": value} if isinstance(value, list) else value


BasisLike = Annotated[Basis, BeforeValidator(_spelled_out, json_schema_input_type=str | Basis)]
