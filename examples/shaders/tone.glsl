vec3 tone_map(vec3 light)
{
   return light / (light + 1.0);
}
