#version 450

layout(binding = 0) uniform Scene {
   mat4 view_projection;
   vec4 light_direction;
} scene;

layout(location = 0) in vec3 position;
layout(location = 1) in vec3 normal;
layout(location = 2) in vec2 uv;

layout(location = 0) out vec3 out_normal;
layout(location = 1) out vec2 out_uv;

void main()
{
   out_normal = normal;
   out_uv = uv;
   gl_Position = scene.view_projection * vec4(position, 1.0);
}
