import { stringifyJson } from '@/lib/model/json-text';
import type { Parameter } from '@/lib/model/template';
import { renderJsonPath } from './json-path';

export type Query = Pick<NonNullable<Parameter['valueFrom']>, 'jsonPath' | 'jqFilter'>;

/** Nothing bounds its work, so a server runs it in a thread. */
export async function answerQuery({ jsonPath, jqFilter = '.' }: Query, subject: object): Promise<string> {
  if (jsonPath) return renderJsonPath(jsonPath, subject);
  const { default: jq } = await import('jq-wasm');
  return (await jq.raw(stringifyJson(subject), jqFilter, ['-r', '-c'])).trim();
}
