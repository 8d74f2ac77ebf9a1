gallium_parts += {
  'common-driver': files('code.cpp', 'counter_pool.cpp', 'rows.cpp', 'upload_arena.cpp'),
}
