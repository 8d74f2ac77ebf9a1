/* Compiles a shader that is held in memory, with an include that is too, and prints its statistics.
 *
 *    cc compile_shader.c $(pkg-config --cflags --libs tepui) -o compile-shader
 *    ./compile-shader gfx1030
 */
#include <tepui/tepui.h>

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

static const char shader[] = "#version 450\n"
                             "#include \"tone.glsl\"\n"
                             "layout(local_size_x = GROUP_SIZE) in;\n"
                             "layout(binding = 0) buffer Pixels { vec4 pixels[]; };\n"
                             "void main() {\n"
                             "   uint i = gl_GlobalInvocationID.x;\n"
                             "   pixels[i] = tone_map(pixels[i]);\n"
                             "}\n";

static const char header[] = "vec4 tone_map(vec4 color) { return color / (color + 1.0); }\n";

static int find_include(void *user_data, const tepui_include_request *request,
                        tepui_include_reply *reply)
{
   (void)user_data;
   if (strcmp(request->name, "tone.glsl") != 0)
      return 0;
   reply->data = header;
   reply->size = strlen(header);
   return 1;
}

int main(int argc, char **argv)
{
   const tepui_macro group_size = {"GROUP_SIZE", "64"};
   const tepui_input input = {
      .struct_size = sizeof input,
      .name = "tone.comp",
      .data = shader,
      .size = strlen(shader),
   };
   const char *target = argc > 1 ? argv[1] : "spirv";
   const tepui_output binary = strcmp(target, "spirv") == 0 ? TEPUI_OUTPUT_SPIRV : TEPUI_OUTPUT_ELF;
   const tepui_options options = {
      .struct_size = sizeof options,
      .target = target,
      .outputs = binary | TEPUI_OUTPUT_STATISTICS,
      .optimization = TEPUI_OPTIMIZE_SPEED,
      .macros = &group_size,
      .macro_count = 1,
      .include_callback = find_include,
   };

   tepui_result *result = tepui_compile(&options, &input, 1);
   fputs(tepui_result_log(result), stderr);

   size_t size;
   if (tepui_result_output(result, 0, binary, &size))
      printf("%zu bytes for %s\n", size, target);
   const tepui_statistic *statistic;
   for (size_t i = 0; (statistic = tepui_result_statistic(result, 0, i)); i++)
      printf("%s: %" PRIu64 "\n", statistic->name, statistic->value);

   const int failed = tepui_result_status(result) != TEPUI_SUCCESS;
   tepui_result_destroy(result);
   return failed;
}
