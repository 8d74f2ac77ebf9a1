host_sources += files(
  '../image_access.cpp',
  '../lane_texels.cpp',
  'cube_faces.cpp',
  'decoded_blocks.cpp',
  'footprint.cpp',
  'image_memory.cpp',
  'lane_s3tc.cpp',
  'routines.cpp',
  'sampling.cpp',
  'texel_access.cpp',
)
