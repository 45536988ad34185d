import { mkdir, writeFile } from 'node:fs/promises';
import { dirname } from 'node:path';
import { escapeHtml } from '@/lib/api/html';
import { groupBy } from '@/lib/base/maps';
import { HeadwayError } from '@/lib/model/errors';
import { messageOf } from '@/lib/model/json';
import { harmless } from '../terminal';

/** A test, or with `--failures` a workflow. `error`: it could not be judged. */
export interface Case {
  readonly name: string;
  readonly file: string;
  readonly outcome: 'passed' | 'failed' | 'error';
  readonly tookMs: number;
  /** What went wrong. The first sums it up. */
  readonly lines: readonly string[];
}

/** XML has no way to write most control characters. */
function escaped(text: string): string {
  return escapeHtml(harmless(text));
}

function totals(cases: readonly Case[]): string {
  const count = (wanted: Case['outcome']): number => cases.filter(({ outcome }) => outcome === wanted).length;
  const seconds = cases.reduce((sum, { tookMs }) => sum + tookMs, 0) / 1000;
  return `tests="${cases.length}" failures="${count('failed')}" errors="${count('error')}" time="${seconds.toFixed(3)}"`;
}

function caseElement({ name, file, outcome, tookMs, lines }: Case): string {
  const opening = `    <testcase name="${escaped(name)}" classname="${escaped(file)}" time="${(tookMs / 1000).toFixed(3)}"`;
  if (outcome === 'passed') return `${opening}/>`;
  const tag = outcome === 'failed' ? 'failure' : 'error';
  const detail = `<${tag} message="${escaped(lines[0] ?? '')}">${lines.map(escaped).join('\n')}</${tag}>`;
  return `${opening}>\n      ${detail}\n    </testcase>`;
}

export async function writeJunit(path: string, cases: readonly Case[]): Promise<void> {
  const suites = [...groupBy(cases, ({ file }) => file)].flatMap(([file, group]) => [
    `  <testsuite name="${escaped(file)}" ${totals(group)}>`,
    ...group.map(caseElement),
    '  </testsuite>',
  ]);
  const lines = [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites ${totals(cases)}>`,
    ...suites,
    '</testsuites>\n',
  ];
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, lines.join('\n'));
  } catch (error) {
    throw new HeadwayError('Invalid', `cannot write ${path}: ${messageOf(error)}`);
  }
}
