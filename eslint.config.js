import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: [".venv/"] },
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error" } },
  { files: ["agents/**"], languageOptions: { globals: globals.browser } },
  { files: ["docs/**"], languageOptions: { globals: globals.node } },
];
