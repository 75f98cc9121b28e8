// Run from the repository's root; see `make lint-console`.

import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { "eqeqeq": "error", "prefer-const": "error", "no-var": "error", "no-shadow": "error", "no-eval": "error", "no-implied-eval": "error" } },
  {
    files: ["services/**/*.js"],
    languageOptions: { globals: globals.browser },
    rules: {
      "no-restricted-properties": ["error", ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: "Agents' text stays text; use h()." }))],
    },
  },
  { files: ["test/**/*.js"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
