gallium_parts += {'cpu-driver': files()}
