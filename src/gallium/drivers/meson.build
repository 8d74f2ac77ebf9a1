gallium_parts += {'drivers': files('adapters.cpp')}

subdir('amd')
subdir('common')
subdir('cpu')
subdir('intel')
