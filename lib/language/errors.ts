/** A fault in what the author of a manifest wrote. Its message is meant for that person. */
export class LanguageError extends Error {
  override readonly name = 'LanguageError';
}

const QUOTED_CHARACTERS = 120;

/** A user's text as a message shows it: in quotes, and never long. */
export function quoted(text: string): string {
  return `'${text.length > QUOTED_CHARACTERS ? `${text.slice(0, QUOTED_CHARACTERS)}…` : text}'`;
}

/** Runs `work`, and puts `context` before the message of any LanguageError that it throws. */
export function explained<T>(context: () => string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (error instanceof LanguageError) throw new LanguageError(`${context()}: ${error.message}`);
    throw error;
  }
}
