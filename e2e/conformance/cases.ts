// A case is a manifest, X.yaml, and its right outcome, X.expect.json.
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import { CORE_SCHEMA, loadAll } from 'js-yaml';
import type { ArgoNode } from '@/lib/model/argo-status';
import type { KubeObject, StringMap } from '@/lib/model/objects';

const SUFFIX = '.expect.json';

/** Recorded outcomes that Headway rightly does not give, by case, with the reason. */
export const KNOWN_DIFFERENCES: Readonly<Record<string, string>> = {
  'dag-task-level-timeout': "it holds only at Argo's pace, where a sleep of 15 s outlasts a timeout of 20 s",
};

/** A list allows any of its members. */
export type OneOf = string | readonly string[];

/** The workflow's phase, or fields of the node with this display name. */
export type Moment = { readonly workflow?: string; readonly node?: string } & Partial<ArgoNode>;

export interface Action {
  readonly when: Moment;
  /** A REST verb, `apply` or `deletePod`. */
  readonly do?: string;
  readonly body?: object;
}

/** A node with `$` for the workflow's name, and names for ids, so that two runs compare. */
export interface TreeNode {
  readonly type?: string;
  readonly phase?: string;
  readonly displayName?: string;
  readonly boundary?: string;
  readonly children?: readonly string[];
  readonly outbound?: readonly string[];
  readonly inputs?: StringMap;
  readonly outputs?: StringMap;
  readonly result?: string;
}

export interface Expectation {
  /** What the server must have: `python`, `images`, `cluster`, `secure-templates`. */
  readonly needs?: readonly string[];
  /** Other manifests to apply first. */
  readonly with?: readonly string[];
  readonly actions?: readonly Action[];
  /** `Refused` means a 400 at submit. */
  readonly phase: OneOf;
  /** A regular expression. */
  readonly message?: string;
  readonly progress?: string;
  /** By display name: phases, nodes that must not have run, and outputs. */
  readonly nodes?: Readonly<Record<string, OneOf>>;
  readonly absent?: readonly string[];
  readonly outputs?: Readonly<Record<string, { readonly result?: string; readonly parameters?: StringMap }>>;
  /** Every node, by name. */
  readonly tree?: Readonly<Record<string, TreeNode>>;
  /** Past this, the run counts as stuck. */
  readonly withinSeconds?: number;
}

export interface Case {
  readonly name: string;
  readonly expected: Expectation;
  readonly workflow: KubeObject;
  readonly supporting: readonly KubeObject[];
}

/** The cases in a folder and below it, or the one case that a file belongs to. */
export function findCases(path: string): Case[] {
  if (!statSync(path).isDirectory()) return [readCase(path.replace(/\.ya?ml$/, SUFFIX))];
  const files = readdirSync(path, { recursive: true, encoding: 'utf8' }).filter((file) => file.endsWith(SUFFIX));
  return files.sort().map((file) => readCase(join(path, file)));
}

function readCase(expectFile: string): Case {
  const expected: Expectation = JSON.parse(readFileSync(expectFile, 'utf8'));
  const stem = expectFile.slice(0, -SUFFIX.length);
  const own = readObjects(existsSync(`${stem}.yml`) ? `${stem}.yml` : `${stem}.yaml`);
  const others = (expected.with ?? []).flatMap((path) => readObjects(resolve(dirname(stem), path)));
  const workflow = own.findLast(({ kind }) => kind === 'Workflow');
  if (!workflow) throw new Error(`${stem} has no Workflow`);
  const supporting = [...others, ...own].filter(({ kind }) => kind !== 'Workflow');
  return { name: basename(stem), expected, workflow, supporting };
}

/** Not with the product's reader, so that a fault in that cannot hide here. `json` lets a repeated key through. */
function readObjects(file: string): KubeObject[] {
  return loadAll(readFileSync(file, 'utf8'), null, { schema: CORE_SCHEMA, json: true }).filter(Boolean) as KubeObject[];
}
