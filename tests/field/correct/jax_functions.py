"""JAX at its default float32, with the parameters as a pair and the gradient by autodiff."""

import jax
import jax.numpy as jnp


def loss(params, X, y):
    w, b = params
    z = X @ w + b
    return jnp.mean(jnp.logaddexp(0, z) - y * z)


gradient = jax.jit(jax.grad(loss))


def train(X, y, lr=0.1, epochs=200):
    w, b = jnp.zeros(X.shape[1]), 0.0
    for _ in range(epochs):
        dw, db = gradient((w, b), X, y)
        w, b = w - lr * dw, b - lr * db
    return w, b
