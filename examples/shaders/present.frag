#version 450
#include "tone.glsl"

layout(binding = 0) uniform sampler2D scene;
layout(location = 0) in vec2 coordinate;
layout(location = 0) out vec4 color;

void main()
{
   color = vec4(tone_map(texture(scene, coordinate).rgb), 1.0);
}
