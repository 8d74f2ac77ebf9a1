gallium_parts += {'drivers': files('adapters.cpp')}

subdir('cpu')
