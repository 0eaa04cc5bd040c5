import js from "@eslint/js";
import globals from "globals";
import typescript from "typescript-eslint";

export default typescript.config(
  { ignores: ["built"] },
  js.configs.recommended,
  typescript.configs.strict,
  { files: ["test/*"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
);
