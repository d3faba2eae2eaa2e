// Lints for `ci/pages --check`. Layout is left to Prettier, and undefined names to tsc.

import js from "@eslint/js";

/** Whatever parses a string as HTML. A peer's name must never get to one of these. */
const HTML_SINKS =
  /^((inner|outer|insertAdjacent)HTML|(set|parse)HTMLUnsafe|createContextualFragment|parseFromString|srcdoc)$/;

const USE_TEXT = "This parses HTML. Build elements, and give them text.";

/**
 * tsc refuses an `any` that it has to infer, but not one that a comment asks for.
 * @type {import("eslint").Rule.RuleModule}
 */
const noAny = {
  create: (context) => ({
    Program() {
      const anyType = /@\w+\s+\{(\*\}|[^}]*\bany\b)/;
      for (const { value, loc } of context.sourceCode.getAllComments()) {
        if (loc && anyType.test(value)) {
          context.report({ loc, message: "Name the type, or use `unknown`." });
        }
      }
    },
  }),
};

/** @type {import("eslint").Linter.Config[]} */
export default [
  js.configs.recommended,
  {
    linterOptions: { reportUnusedDisableDirectives: "error" },
    plugins: { padlink: { rules: { "no-any": noAny } } },
    rules: {
      "padlink/no-any": "error",
      "no-undef": "off",
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      eqeqeq: "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-new-func": "error",
      "no-script-url": "error",
      // Prettier does not wrap comments.
      "max-len": [
        "error",
        {
          code: 100,
          ignoreStrings: true,
          ignoreTemplateLiterals: true,
          ignoreRegExpLiterals: true,
        },
      ],
      "no-restricted-syntax": [
        "error",
        { selector: `Identifier[name=${HTML_SINKS}]`, message: USE_TEXT },
        { selector: `Literal[value=${HTML_SINKS}]`, message: USE_TEXT },
      ],
      "no-restricted-properties": [
        "error",
        { object: "document", property: "write", message: USE_TEXT },
        { object: "document", property: "writeln", message: USE_TEXT },
      ],
    },
  },
];
