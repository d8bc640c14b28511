"""Keeps a user's field or sample apart from a coordinate that has the same name."""

import warnings
from collections.abc import Collection, Hashable

import xarray as xr

#: The coordinate of snapshots, slices and checkpoints that tells how far a sheared box leans over.
BOX_STRAIN = "box_strain"


def unused_name(name: str, suffix: str, taken: Collection[Hashable]) -> str:
    """Appends `suffix` to a name until the result is not taken."""
    while name in taken:
        name += suffix
    return name


def with_box_strain(fields: xr.Dataset, strain: xr.Variable) -> xr.Dataset:
    """Adds the coordinate box_strain. A field of that name is renamed, with a warning."""
    if BOX_STRAIN in fields:
        name = unused_name(BOX_STRAIN, "_field", fields.variables)
        warnings.warn(
            f"the field {BOX_STRAIN} is given as {name}, because under a mean shear {BOX_STRAIN} "
            "is the name of a coordinate",
            stacklevel=2,
        )
        fields = fields.rename_vars({BOX_STRAIN: name})
    return fields.assign_coords({BOX_STRAIN: strain})
