import { fileURLToPath } from 'node:url';
import { expect } from 'vitest';
import { Program } from '../product/cli';
import type { Client } from '../product/client';

/** HERA_PYTHON names a Python that has `hera` from PyPI, if `python3` does not. */
export async function checkHera(api: Client): Promise<void> {
  const program = fileURLToPath(new URL('squares.py', import.meta.url));
  const python = process.env.HERA_PYTHON ?? 'python3';
  const { code, stdout, stderr } = await new Program(python, [program, api.url, api.token, api.namespace]).exit;
  expect(code, stderr).toBe(0);
  const { link, ...outcome } = JSON.parse(stdout);
  expect(outcome).toEqual({ phase: 'Succeeded', total: '14', listed: true, logRead: true });
  expect((await api.fetch(link.slice(api.url.length))).status).toBe(200);
}
