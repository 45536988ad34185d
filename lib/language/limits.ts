/** The bounds on what a manifest may ask of us. docs/limits.md states them, and bench/edges tries each. */
export const LIMITS = {
  /** Characters of one file, and of all its documents once their aliases are expanded. */
  fileLength: 16_000_000,
  /** Lists, maps and scalars in one file once its aliases are expanded. */
  fileValues: 500_000,
  /** Characters of the texts and keys of one object, which the controller takes up in one turn. */
  objectLength: 4_000_000,
  /** Lists, maps and scalars in one object. */
  objectValues: 100_000,
  /** The same in the body of a request, which has room to refuse an object in its own words. */
  requestValues: 150_000,
  /** Steps of checking one object, with the templates that it uses. */
  checkWork: 3_000_000,
  /** Characters of YAML that stands as text in a manifest, as a `podSpecPatch` does. */
  embeddedLength: 2_000_000,
  embeddedValues: 50_000,
  /** Documents in one file, empty ones included. */
  documents: 10_000,
  lines: 2_000_000,
  /** Faults of each severity that are reported for one manifest. */
  faults: 200,
  /** Levels of lists and maps in a manifest, or in a value that an expression makes. */
  nesting: 100,
  /** Levels between the root of an expression and its deepest operand. An operator is one, and a bracket two. */
  expressionDepth: 500,
  /** Steps of one evaluation, or of filling in one template. A step is about what an operator takes. */
  expressionWork: 2_000_000,
  /** Elements in one value, where 16 characters count as one. */
  valueSize: 1_000_000,
  /** Characters of one text once its tags are filled in. */
  textLength: 16_000_000,
  expressionLength: 1_000_000,
  /** Names, values, operators and brackets in an expression, a `when` or a `depends`. */
  expressionTokens: 50_000,
  regexLength: 4096,
  /** Instructions of a compiled regular expression; `a{1000}` has a thousand. */
  regexSize: 20_000,
  schedules: 100,
  scheduleLength: 1000,
} as const;
