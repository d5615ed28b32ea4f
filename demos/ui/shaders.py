"""The canvas's one program. Every mark is a letter, a triangle or a turned, rounded box, in pixels."""

VERTEX = """
#version 330
uniform vec2 screen;
in vec2 corner;
in vec4 in_box;    // centre, half size
in vec4 in_style;  // direction of the box's x axis, corner radius, stroke (0 fills, -1 is a letter)
                   // With a stroke of -2 it is a triangle, and the radius is the x of its tip.
in vec4 in_color;
in vec4 in_clip;   // left, top, right, bottom
in vec2 in_glyph;
out vec2 local;
out vec2 place;
flat out vec4 form;
flat out vec4 color;
flat out vec4 clip;
flat out vec2 glyph;

void main() {
    // A shape gets a pixel of margin for its smooth edge.
    local = corner * (in_box.zw + (in_style.w == -1.0 ? 0.0 : 1.0));
    place = in_box.xy + local.x * in_style.xy + local.y * vec2(-in_style.y, in_style.x);
    form = vec4(in_box.zw, in_style.zw);
    color = in_color;
    clip = in_clip;
    glyph = in_glyph + in_box.zw;
    gl_Position = vec4((2.0 * place / screen - 1.0) * vec2(1.0, -1.0), 0.0, 1.0);
}
"""

FRAGMENT = """
#version 330
uniform sampler2D letters;
in vec2 local;
in vec2 place;
flat in vec4 form;
flat in vec4 color;
flat in vec4 clip;
flat in vec2 glyph;
out vec4 pixel;

void main() {
    float cover;
    if (form.w == -2.0) {
        // Each side lies half a pixel out, so that neighbours leave no seam.
        vec2 from_tip = local - vec2(form.z, form.y);
        float left = dot(from_tip, normalize(vec2(-2.0 * form.y, form.x + form.z)));
        float right = dot(from_tip, normalize(vec2(2.0 * form.y, form.x - form.z)));
        cover = step(max(max(left, right), -local.y - form.y), 0.5);
    } else if (form.w < 0.0) {
        cover = texelFetch(letters, ivec2(glyph + local), 0).r;
    } else {
        vec2 beyond = abs(local) - form.xy + form.z;
        float outside = length(max(beyond, 0.0)) + min(max(beyond.x, beyond.y), 0.0) - form.z;
        if (form.w > 0.0) outside = abs(outside + form.w / 2.0) - form.w / 2.0;
        cover = clamp(0.5 - outside, 0.0, 1.0);
    }
    vec2 shown = step(clip.xy, place) * step(place, clip.zw);
    pixel = vec4(color.rgb / 255.0, color.a * cover * shown.x * shown.y);
}
"""
