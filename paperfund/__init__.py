"""A paper-trading fund that language models run and that anyone can audit."""
