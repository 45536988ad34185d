/** The bounds on what a manifest may ask of us. docs/limits.md states them. */
export const LIMITS = {
  /** Characters of one file, and of one document once its aliases are expanded. */
  manifestLength: 16_000_000,
  /** Lists, maps and scalars in one file once its aliases are expanded. */
  manifestValues: 2_000_000,
  /** Documents in one file, empty ones included. */
  documents: 10_000,
  lines: 2_000_000,
  /** Faults of each severity that are reported for one manifest. */
  faults: 200,
  /** Levels of lists and maps in a manifest, or in a value that an expression makes. */
  nesting: 100,
  /** Operators and brackets between the root of an expression and its deepest operand. */
  expressionDepth: 500,
  /** Steps of one evaluation, or of filling in one template. Each element, and each 16 characters, that a function reads or makes is a step. */
  expressionWork: 5_000_000,
  /** Elements in one value, where 16 characters count as one. */
  valueSize: 1_000_000,
  /** Characters of one text once its tags are filled in. */
  textLength: 16_000_000,
  expressionLength: 1_000_000,
  regexLength: 4096,
  /** Instructions of a compiled regular expression; `a{1000}` has a thousand. */
  regexSize: 20_000,
} as const;
