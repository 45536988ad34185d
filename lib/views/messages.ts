/** Argo's messages stay as they are in the API; these are their forms for people, with the cause first. */
const REWORDINGS: readonly (readonly [RegExp, string])[] = [
  [/^main: Error \(exit code (\d+)\)/, 'Exit code $1'],
  [/^main: OOMKilled \(exit code (\d+)\)/, 'Out of memory (OOMKilled, exit code $1)'],
  [/^Pod was active on the node longer than the specified deadline of (\w+)$/, 'Timed out after $1'],
  [/^Stopped with strategy 'Stop'$/, 'Stopped on request'],
  [/^Stopped with strategy 'Terminate'$/, 'Terminated on request'],
  [/^timeout: Step exceeded its deadline of (\w+)$/, 'Timed out after $1'],
];

export function plainMessage(message: string): string {
  return REWORDINGS.reduce((text, [pattern, plain]) => text.replace(pattern, plain), message);
}
