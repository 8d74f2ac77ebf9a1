gallium_parts += {'device': files('identity.cpp')}
