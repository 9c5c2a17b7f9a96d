"""The bodies' rest shapes: MuJoCo's own grids of tetrahedra, some with a corner cut away."""

from dataclasses import dataclass
from functools import cache

import mujoco
import numpy as np
from numpy.typing import NDArray

Array = NDArray[np.float64]

SPACING = 0.1  # m between nodes
RADIUS = 0.01  # m; the surface lies this far outside the nodes
NODE_MASS = 0.1  # kg

# Nodes along each axis, and whether the quarter with x > 0 and z > 0 is cut away. MuJoCo keeps 50
# contacts between a body and the floor, so no side has more nodes than that.
GRIDS = {"cube": ("5 5 5", False), "bar": ("7 3 3", False), "ell": ("5 4 5", True)}
BODIES = tuple(f"{shape}{copy}" for shape in GRIDS for copy in (1, 2))


@dataclass(frozen=True)
class Shape:
    points: Array  # (nodes, 3), about their mean
    tetrahedra: NDArray[np.intp]  # (elements, 4)


@cache
def shape_of(body: str) -> Shape:
    count, is_cut = GRIDS[body[:-1]]
    model = mujoco.MjModel.from_xml_string(
        f"""<mujoco><worldbody>
          <flexcomp name="grid" type="grid" dim="3" count="{count}"
                    spacing="{SPACING} {SPACING} {SPACING}"><edge equality="true"/></flexcomp>
        </worldbody></mujoco>"""
    )
    points = model.body_pos[model.flex_vertbodyid]
    tetrahedra = model.flex_elem.reshape(-1, 4)
    if is_cut:
        centres = points[tetrahedra].mean(axis=1)
        tetrahedra = tetrahedra[(centres[:, 0] < 0) | (centres[:, 2] < 0)]
    used, renumbered = np.unique(tetrahedra, return_inverse=True)
    return Shape(points[used] - points[used].mean(axis=0), renumbered.reshape(-1, 4))
