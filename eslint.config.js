import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/", "dist/", "runs/", "site/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["agents/**"], languageOptions: { globals: globals.browser } },
  { files: ["docs/**"], languageOptions: { globals: globals.node } },
];
