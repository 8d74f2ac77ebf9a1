gl_parts += {'programs': files()}
