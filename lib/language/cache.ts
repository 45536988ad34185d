const ENTRIES = 4096;
const CHARACTERS = 4_000_000;
const KEPT = 0.75;

/** Remembers what a pure parser made of recent texts. The oldest go first, so memory stays bounded. */
export function cachedByText<T>(parse: (text: string) => T, entries = ENTRIES): (text: string) => T {
  const results = new Map<string, T>();
  let characters = 0;
  return (text) => {
    const known = results.get(text);
    if (known !== undefined) return known;
    const result = parse(text);
    results.set(text, result);
    characters += text.length;
    if (results.size <= entries && characters <= CHARACTERS) return result;
    // Many at a time, since finding a Map's first key passes over all that were deleted before it.
    for (const oldest of results.keys()) {
      if (results.size <= entries * KEPT && characters <= CHARACTERS * KEPT) break;
      results.delete(oldest);
      characters -= oldest.length;
    }
    return result;
  };
}
