/** A fault in what the author of a manifest wrote. Its message is meant for that person. */
export class LanguageError extends Error {
  override readonly name = 'LanguageError';

  /** It has no stack, which nobody reads and which costs ten times the rest. Filters and lenient tags catch many. */
  constructor(message: string) {
    const { stackTraceLimit } = Error;
    Error.stackTraceLimit = 0;
    super(message);
    Error.stackTraceLimit = stackTraceLimit;
  }
}

/** Argo would have given a value here, so the tag must not pass for one that has none. */
export class UnsupportedError extends LanguageError {}

const QUOTED_CHARACTERS = 120;

/** A user's text as a message shows it: in quotes, on one line, never long, and with nothing for a terminal to obey. */
export function quoted(text: string): string {
  const shown = text.slice(0, QUOTED_CHARACTERS).replace(/\p{Cc}/gu, (control) => JSON.stringify(control).slice(1, -1));
  return `'${shown}${text.length > QUOTED_CHARACTERS ? '…' : ''}'`;
}

/** Runs `work`, and puts `context` before the message of any LanguageError that it throws. */
export function explained<T>(context: () => string, work: () => T): T {
  try {
    return work();
  } catch (error) {
    if (!(error instanceof LanguageError)) throw error;
    throw new (error instanceof UnsupportedError ? UnsupportedError : LanguageError)(`${context()}: ${error.message}`);
  }
}
