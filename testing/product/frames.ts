/** The lines of a streamed reply, as they come. Leaving the loop, or `return()`, hangs up. */
export async function* linesOf(response: Response): AsyncGenerator<string> {
  const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
  let rest = '';
  try {
    for (let next = await reader?.read(); next && !next.done; next = await reader?.read()) {
      const lines = (rest + next.value).split('\n');
      rest = lines.pop() ?? '';
      yield* lines.filter(Boolean);
    }
    if (rest) yield rest;
  } finally {
    await reader?.cancel();
  }
}

/** What Argo's newline-delimited frames carry. */
export async function* resultsOf<T>(response: Response): AsyncGenerator<T> {
  for await (const line of linesOf(response)) yield JSON.parse(line).result;
}

export async function all<T>(items: AsyncIterable<T>): Promise<T[]> {
  const found: T[] = [];
  for await (const item of items) found.push(item);
  return found;
}
