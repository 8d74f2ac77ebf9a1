gallium_parts += {'device': files('baseline.cpp', 'identity.cpp', 'internal_shader.cpp', 'program_cache.cpp')}
