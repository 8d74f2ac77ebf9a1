# run.py builds these when it needs them.
executable('time-tepui', 'time_tepui.cpp', dependencies: tepui, build_by_default: false)

# Debian 12's libshaderc.so does not link, so take the archives that it is made of.
shaderc = [threads]
foreach name : [
  'shaderc_combined',
  'glslang',
  'MachineIndependent',
  'GenericCodeGen',
  'OSDependent',
  'OGLCompiler',
  'SPIRV',
  'SPIRV-Tools-opt',
  'SPIRV-Tools',
]
  shaderc += cpp.find_library(name, static: true, required: false, disabler: true)
endforeach
executable('time-shaderc', 'time_shaderc.cpp', dependencies: shaderc, build_by_default: false)
