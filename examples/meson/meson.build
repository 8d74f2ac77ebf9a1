# Compiles a shader to SPIR-V, and again whenever it or a file that it includes changes.
project('shaders', meson_version: '>= 1.0')

tepuic = find_program('tepuic')

foreach source : files('../shaders/present.frag')
  custom_target(
    input: source,
    output: '@PLAINNAME@.spv',
    depfile: '@PLAINNAME@.d',
    command: [tepuic, '-O', '-MD', '-MF', '@DEPFILE@', '@INPUT@', '-o', '@OUTPUT@'],
    build_by_default: true,
  )
endforeach
