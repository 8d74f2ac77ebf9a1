# Compiles a shader to SPIR-V, and again whenever it or a file that it includes changes.
cmake_minimum_required(VERSION 3.20)
project(shaders NONE)

find_program(TEPUIC tepuic REQUIRED)

function(add_shader source)
  get_filename_component(name ${source} NAME)
  set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.spv)
  add_custom_command(
    OUTPUT ${output}
    COMMAND ${TEPUIC} -O -MD -MF ${output}.d ${source} -o ${output}
    DEPENDS ${source}
    DEPFILE ${output}.d
    VERBATIM
  )
  add_custom_target(${name} ALL DEPENDS ${output})
endfunction()

add_shader(${CMAKE_CURRENT_SOURCE_DIR}/../shaders/present.frag)
