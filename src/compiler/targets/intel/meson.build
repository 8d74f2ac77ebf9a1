core_sources += files(
  'isa/encoding.cpp',
  'isa/printer.cpp',
  'isa/validate.cpp',
  'metadata.cpp',
)

# In the code-generation module. Only `select` includes LLVM's headers.
intel_sources = {
  'stages': files(
    'generator.cpp',
    'listing.cpp',
    'stages/arithmetic.cpp',
    'stages/compute_stage.cpp',
    'stages/emit.cpp',
    'stages/fragment_stage.cpp',
    'stages/images.cpp',
    'stages/memory.cpp',
    'stages/resources.cpp',
    'stages/stage_target.cpp',
    'stages/subgroups.cpp',
    'stages/survey.cpp',
    'stages/vertex_stage.cpp',
  ),
  'select': files('select/legalize.cpp', 'select/prepare.cpp', 'select/select.cpp'),
  'kernel': files(
    'kernel/builder.cpp',
    'kernel/messages.cpp',
    'kernel/placement.cpp',
    'kernel/scoreboard.cpp',
    'kernel/sequences.cpp',
  ),
}
