executable('compile-shader', 'compile_shader.c', dependencies: tepui)
