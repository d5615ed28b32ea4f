"""Draws a table of discs, rectangles or pictures with one instanced call."""

from __future__ import annotations

from typing import Any

import arcade
import numpy as np
from arcade.gl import BufferDescription
from numpy.typing import NDArray

QUAD = np.dtype(
    [*((name, "f4") for name in ("x", "y", "angle", "width", "height", "round")), ("color", "u4")]
)

_VERTEX = """
#version 330
uniform WindowBlock { mat4 projection; mat4 view; } window;
uniform vec4 top_uv;     // In the atlas: the left corner, then the right one.
uniform vec4 bottom_uv;
in vec2 corner;
in vec3 in_pose;
in vec3 in_form;         // Width, height, and 1 for a disc.
in vec4 in_color;
out vec2 local;
out vec2 uv;
flat out vec4 color;
flat out float is_round;

void main() {
    vec2 arm = corner * in_form.xy / 2.0;
    vec2 place = in_pose.xy + arm * cos(in_pose.z) + vec2(-arm.y, arm.x) * sin(in_pose.z);
    gl_Position = window.projection * window.view * vec4(place, 0.0, 1.0);
    vec4 edge = corner.y > 0.0 ? top_uv : bottom_uv;
    uv = corner.x > 0.0 ? edge.zw : edge.xy;
    local = corner;
    color = in_color;
    is_round = in_form.z;
}
"""

_FRAGMENT = """
#version 330
uniform sampler2D atlas;
uniform bool textured;
in vec2 local;
in vec2 uv;
flat in vec4 color;
flat in float is_round;
out vec4 pixel;

void main() {
    if (textured) {
        pixel = color * texture(atlas, uv);
    } else {
        float one_pixel = length(vec2(dFdx(local.x), dFdy(local.x)));
        float cover = clamp((1.0 - length(local)) / one_pixel + 0.5, 0.0, 1.0);
        pixel = vec4(color.rgb, color.a * mix(1.0, cover, is_round));
    }
}
"""


class Quads:
    """The program and the buffers, in one window's context."""

    def __init__(self, context: arcade.ArcadeContext) -> None:
        self.context = context
        self._program = context.program(vertex_shader=_VERTEX, fragment_shader=_FRAGMENT)
        self._buffer = context.buffer(reserve=QUAD.itemsize, usage="stream")
        corners = context.buffer(data=np.array([-1, -1, 1, -1, -1, 1, 1, 1], np.float32).tobytes())
        quads = BufferDescription(
            self._buffer, "3f 3f 4f1", ["in_pose", "in_form", "in_color"], instanced=True
        )
        self._geometry = context.geometry(
            [BufferDescription(corners, "2f", ["corner"]), quads], mode=context.TRIANGLE_STRIP
        )

    def draw(self, table: NDArray[Any], texture: arcade.Texture | None, pixelated: bool) -> None:
        if not len(table):
            return
        context, program = self.context, self._program
        program["textured"] = texture is not None
        if texture is not None:
            # The atlas knows how the texture is flipped, and moves it as it grows.
            atlas = context.default_atlas
            uvs = atlas.add(texture)[1].texture_coordinates
            program["top_uv"], program["bottom_uv"] = uvs[:4], uvs[4:]
            sampling = context.NEAREST if pixelated else context.LINEAR
            atlas.texture.filter = sampling, sampling
            atlas.texture.use(0)
        self._buffer.orphan(size=table.nbytes)
        self._buffer.write(table.tobytes())
        with context.enabled(context.BLEND):
            self._geometry.render(program, instances=len(table))
