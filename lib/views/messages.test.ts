import { expect, test } from 'vitest';
import { plainMessage } from './messages';

test.each([
  ['main: Error (exit code 2)', 'Exit code 2'],
  ['main: Error (exit code 1): "pyhton" was not found', 'Exit code 1: "pyhton" was not found'],
  ['main: OOMKilled (exit code 137)', 'Out of memory (OOMKilled, exit code 137)'],
  ['Pod was active on the node longer than the specified deadline of 15s', 'Timed out after 15s'],
  ['timeout: Step exceeded its deadline of 1m30s', 'Timed out after 1m30s'],
  ['sidecar: Error (exit code 2)', 'sidecar: Error (exit code 2)'],
])('%s reads as %s', (message, plain) => {
  expect(plainMessage(message)).toBe(plain);
});
