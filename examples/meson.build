c_example = executable('compile-shader', 'compile_shader.c', dependencies: tepui)
