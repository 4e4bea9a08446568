"""What is true: formulas, JAX autodiff, finite differences, exact arithmetic and error bounds."""
