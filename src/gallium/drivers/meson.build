gallium_parts += {'drivers': files('adapters.cpp')}

subdir('amd')
subdir('cpu')
