#version 450

layout(constant_id = 0) const float ambient = 0.1;

layout(binding = 0) uniform Scene {
   mat4 view_projection;
   vec4 light_direction;
} scene;
layout(binding = 1) uniform sampler2D albedo;

layout(location = 0) in vec3 normal;
layout(location = 1) in vec2 uv;

layout(location = 0) out vec4 color;

void main()
{
   float diffuse = max(dot(normalize(normal), scene.light_direction.xyz), 0.0);
   vec4 surface = texture(albedo, uv);
   color = vec4(surface.rgb * (ambient + diffuse), surface.a);
}
