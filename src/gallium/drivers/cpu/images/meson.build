gallium_parts += {
  'cpu-images': files(
    'blits.cpp',
    'copies.cpp',
    'images.cpp',
    'resolves.cpp',
    'surface.cpp',
  ),
}
