// How often `headway lint --mode attach` and `argo lint --offline` agree, on a folder's manifests and on random changes
// to them: `npx tsx bench/lint-agreement.ts FOLDER [CHANGES] [SEED]`. It needs `argo` on PATH.
import { spawnSync } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { readManifests } from '../lib/language/manifests';
import { checkManifests, formatFault, isError, templateReferences, templatesAmong } from '../lib/language/validate';
import { isRecord } from '../lib/model/json';
import { mutated } from './support/mutation';

const LINTED_KINDS = ['Workflow', 'WorkflowTemplate', 'ClusterWorkflowTemplate', 'CronWorkflow'];

interface Case {
  readonly name: string;
  readonly manifest: unknown;
}

const [folder = 'examples', changes = '1000', seed = '1'] = process.argv.slice(2);
const scratch = mkdtempSync(join(tmpdir(), 'lint-agreement-'));
const originals = readdirSync(folder, { recursive: true, encoding: 'utf8' })
  .filter((name) => /\.ya?ml$/.test(name))
  .sort()
  .flatMap((name) =>
    readManifests(readFileSync(join(folder, name))).documents.map(({ value }) => ({ name, manifest: value })),
  )
  .filter(({ manifest }) => isRecord(manifest) && LINTED_KINDS.includes(String(manifest.kind)));
const library = templatesAmong(originals.map(({ manifest }) => manifest));

/** The manifest, and after it the templates that it leads to. */
function fileOf(manifest: unknown): string {
  const itself = templatesAmong([manifest]);
  const documents = new Set([manifest]);
  for (const document of documents) {
    for (const ref of templateReferences(document)) documents.add(itself(ref) ?? library(ref) ?? manifest);
  }
  return [...documents].map((document) => `---\n${JSON.stringify(document)}\n`).join('');
}

function argoRefusal(text: string): string | undefined {
  const file = join(scratch, 'case.yaml');
  writeFileSync(file, text);
  const { status, stdout, stderr, error } = spawnSync('argo', ['lint', '--offline', '-o', 'simple', file], {
    encoding: 'utf8',
  });
  if (error) throw error;
  return status === 0 ? undefined : `${stdout}${stderr}`.replaceAll(file, '').split('\n')[0];
}

function ourRefusal(text: string): string | undefined {
  const fault = checkManifests(readManifests(text), { mode: 'attach', templates: () => undefined }).find(isError);
  return fault && formatFault(fault);
}

/** Prints each difference and the counts, and gives the cases that both accept. */
function compare(title: string, cases: readonly Case[]): Case[] {
  const counts = { 'both accept': 0, 'both refuse': 0, 'only Argo refuses': 0, 'only Headway refuses': 0 };
  const accepted = cases.filter(({ name, manifest }) => {
    const text = fileOf(manifest);
    const [theirs, ours] = [argoRefusal(text), ourRefusal(text)];
    if ((theirs === undefined) === (ours === undefined)) {
      counts[ours === undefined ? 'both accept' : 'both refuse'] += 1;
      return ours === undefined;
    }
    const verdict = ours === undefined ? 'only Argo refuses' : 'only Headway refuses';
    counts[verdict] += 1;
    console.log(`${verdict} ${name}\n    ${theirs ?? ours}`);
    return false;
  });
  console.log(`${cases.length} ${title}:`, counts);
  return accepted;
}

const valid = compare('manifests', originals);
const dice = fc.noBias(fc.tuple(fc.constantFrom(...valid), fc.nat(), fc.nat()));
const changed = fc.sample(dice, { numRuns: Number(changes), seed: Number(seed) }).map(([original, where, how]) => {
  const { manifest, change } = mutated(original.manifest, where, how);
  return { name: `${original.name}, ${change}`, manifest };
});
compare('changed ones', changed);
rmSync(scratch, { recursive: true });
