gallium_parts += {'device': files()}
