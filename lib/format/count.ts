export function formatCount(count: number): string {
  return count.toLocaleString('en-US');
}

/** `1 run`, `4,997 runs`. */
export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${formatCount(count)} ${count === 1 ? noun : nouns}`;
}
