gl_parts += {'compat': files()}
