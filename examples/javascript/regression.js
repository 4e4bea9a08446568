// Linear and logistic regression in JavaScript. Check it with:
//   fitspec check --exec "node examples/javascript/regression.js"
const readline = require("node:readline");

const dot = (a, b) => a.reduce((sum, value, j) => sum + value * b[j], 0);
const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
const each = (z, f) => (Array.isArray(z) ? z.map((item) => each(item, f)) : f(z));
const sigmoid = (z) => (z >= 0 ? 1 / (1 + Math.exp(-z)) : Math.exp(z) / (1 + Math.exp(z)));

const residuals = (theta, X, y) => X.map((row, i) => dot(row, theta) - y[i]);

// Xᵀr / m: the gradient of both models, given their residuals.
const gradient = (X, r) => X[0].map((_, j) => mean(X.map((row, i) => row[j] * r[i])));

// Batch gradient descent on the mean cross-entropy, from zero.
function fit({ X, y, learning_rate, steps }) {
  const classes = [...new Set(y)].sort((a, b) => (a < b ? -1 : 1));
  if (classes.length !== 2) throw new Error("y must have two classes");
  const design = X.map((row) => [1, ...row]);
  let theta = design[0].map(() => 0);
  for (let step = 0; step < steps; step++) {
    const r = design.map((row, i) => sigmoid(dot(row, theta)) - classes.indexOf(y[i]));
    const slope = gradient(design, r);
    theta = theta.map((value, j) => value - learning_rate * slope[j]);
  }
  return { intercept: theta[0], coef: theta.slice(1), classes };
}

const probabilities = ({ model, X }) => X.map((row) => sigmoid(model.intercept + dot(row, model.coef)));

const operations = {
  sigmoid: ({ z }) => each(z, sigmoid),
  linear_predict: ({ theta, X }) => X.map((row) => dot(row, theta)),
  linear_loss: ({ theta, X, y }) => mean(residuals(theta, X, y).map((r) => r * r)) / 2,
  linear_gradient: ({ theta, X, y }) => gradient(X, residuals(theta, X, y)),
  "LogisticRegression.fit": fit,
  "LogisticRegression.predict_proba": (args) => probabilities(args).map((p) => [1 - p, p]),
  "LogisticRegression.predict": (args) => probabilities(args).map((p) => args.model.classes[p >= 0.5 ? 1 : 0]),
};

const describe = () => ({
  operations: Object.keys(operations),
  precision: "float64",
  options: { LogisticRegression: { learning_rate: 0.5, steps: 500 } },
});

// JSON has no NaN or infinities, so they travel as strings.
const read = (_, value) => (["NaN", "Infinity", "-Infinity"].includes(value) ? Number(value) : value);
const write = (_, value) => (typeof value === "number" && !Number.isFinite(value) ? String(value) : value);

readline.createInterface({ input: process.stdin }).on("line", (line) => {
  const { op, args } = JSON.parse(line, read);
  try {
    console.log(JSON.stringify({ result: { describe, ...operations }[op](args) }, write));
  } catch (error) {
    console.log(JSON.stringify({ error: error.message }));
  }
});
