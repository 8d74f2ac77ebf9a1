#include "tools/tepuic/command.h"

namespace tepui::tool {

const char help_text[] = R"(tepuic - compile GLSL or SPIR-V to SPIR-V or GPU machine code

Usage: tepuic [flags] file...

A file is GLSL or SPIR-V by its content. '-' is standard input, and @FILE stands
for the arguments in FILE. A .shader_test file is an OpenGL program, and a folder
stands for all of those under it.

Examples:
  tepuic -O blur.comp -o blur.spv
  tepuic --target=gfx1030 -O -S -o - blur.comp
  tepuic --target=gfx1030 -O --link --stats mesh.vert mesh.frag
  tepuic --target=gfx1030,gfx1201,tgl -O --report=blur.html blur.comp
  tepuic --target=gfx1030 -O -j --stats=json shader-db/shaders > new.json
  tepuic --compare old.json new.json --threshold=1

Output:
  -o FILE                 Write to FILE, into a directory, or with '-' to standard output
  -c                      Write a file for each input, named after it
  -S                      Write assembly; with -g, for a GPU, between the lines of the source
  -E                      Only preprocess, to standard output
  --emit=ir|llvm|code     Write the tree IR, LLVM IR, or bare machine code
  -mfmt=bin|c|num         Write a binary as it is, as a C initialiser, or as numbers
  -fsyntax-only           Only check the input
  --stats[=json]          Print instructions, registers and occupancy for each shader
  --report=FILE.html      Write a page with source beside ISA, live registers and occupancy
  --reflect               Print each shader's interface as JSON
  --time                  Print the time of each phase
  -M, -MM                 Only print a Make rule that lists the included files
  -MD                     Compile, and write that rule to OUTPUT.d
  -MF FILE, -MT TARGET    The rule's file and its target

Target:
  --target=T              spirv (the default), an AMD processor such as gfx1030, or tgl for
                          Intel's Tiger Lake; for --stats and --report, several between commas
  --target-env=E          vulkan1.0 to vulkan1.3, or opengl
  --target-spv=V          spv1.0 to spv1.6
  -O, -O0                 Optimise, or do not (the default). -Os is the same as -O
  -g                      Keep names and source lines
  --link                  The inputs are one pipeline: match and optimise across stages
  --specialize=ID=VALUE   Set a specialization constant
  --wave-size=N           Invocations in a wave: 32 or 64 for AMD, 8 or 16 for tgl
  --robust-buffer-access  Make accesses outside a buffer harmless

Language:
  -DNAME[=VALUE]          Define a macro
  -I DIRECTORY            Search DIRECTORY for included files
  -std=VERSION            Override #version, as in 450, 330core or 310es
  -x glsl                 The files that follow are GLSL, whatever their names
  -fshader-stage=STAGE    The stage of the files that follow: vert, tesc, tese, geom, frag,
                          comp, task, mesh, rgen, rint, rahit, rchit, rmiss or rcall
  -fentry-point=NAME      The entry point of the SPIR-V files that follow
  -fauto-bind-uniforms    Give a binding to each resource that has none
  -fauto-map-locations    Give a location to each input and output that has none
  -fKIND-binding-base [STAGE] N
                          The lowest binding for KIND: ubo, ssbo, texture, sampler or image
  -w, -Werror             Hide warnings, or make them errors

Many shaders:
  --batch=FILE            Each line of FILE holds one command's arguments, added to those given
  -j[N]                   Use N threads, or one for each core
  --cache[=DIRECTORY]     Reuse results that are kept on disk
  --compare OLD NEW       Summarise how two outputs of --stats=json differ
  --threshold=PERCENT     With --compare: exit with 1 if a total is worse by more than this

  -h, --help, --version

Exit status: 0 done, 1 the input has errors, 2 wrong usage or an I/O failure.
)";

const char glslang_help_text[] = R"(tepuic, called as glslangValidator

Usage: glslangValidator [flags] file...

With neither -V nor -G, the files are only checked, as OpenGL or OpenGL ES shaders.

  -V, -G                  Write SPIR-V for Vulkan, or for OpenGL; by default to STAGE.spv
  --target-env ENV        vulkan1.0 to vulkan1.3, opengl, or spirv1.0 to spirv1.6
  -o FILE                 Write to FILE
  -x                      Write the words as hexadecimal text
  --vn NAME               Write a C array of that name
  -E                      Only preprocess
  -l                      Link the files as one program
  -S STAGE, --stdin       The stage of every file; read standard input
  -e NAME                 The name of the entry point in the module
  -DNAME[=VALUE], -IDIR   Define a macro; search DIR for included files
  --amb, --aml            Give bindings, or locations, to what has none
  -g, -Os, -Od            Keep source lines; optimise; do not (the default)
  --depfile FILE          Write a Make rule that lists the included files
  --quiet, -w             Do not print the files' names; hide warnings

Exit status: 0 done, 1 wrong usage or an I/O failure, 2 the input has errors.
)";

} // namespace tepui::tool
