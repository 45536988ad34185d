// Against Argo's published schema and examples, where they have been placed beside the checkout.
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readManifests } from '../manifests';
import { checkManifests, formatFault, isError, templatesAmong } from '.';
import { SHAPES } from './schema/kinds';

const SCHEMA = '../shared/argo-api/schema.json';
const EXAMPLES = '../shared/conformance/examples';
const ONLY_IN_ARGO_3 = ['priority', 'podPriority', 'mutex', 'semaphore', 'schedule', 'key'];
const KINDS_OF = { string: ['text', 'intOrText', 'quantity'], integer: ['int'], boolean: ['bool'], array: ['list'] };

function differences(definitions) {
  const seen = new Set();
  const found = [];
  function compare(shape, property, path) {
    const theirs = property.$ref ? definitions[property.$ref.split('/').pop()] : property;
    if (shape.kind === 'any' || shape.unsupported) return;
    if (KINDS_OF[theirs.type]?.includes(shape.kind) === false) found.push(`${path} is ${theirs.type}`);
    if (shape.of) compare(shape.of, theirs.items ?? theirs.additionalProperties ?? {}, `${path}[]`);
    if (shape.kind !== 'object' || seen.has(shape.fields())) return;
    const [ours, properties] = [shape.fields(), theirs.properties ?? {}];
    seen.add(ours);
    for (const name of Object.keys({ ...ours, ...properties })) {
      if (ours[name] && properties[name]) compare(ours[name], properties[name], `${path}.${name}`);
      else if (!ours[name] || ![...ONLY_IN_ARGO_3, 'status'].includes(name)) found.push(`${path}.${name}`);
    }
  }
  for (const kind of ['Workflow', 'CronWorkflow', 'WorkflowEventBinding']) {
    compare(SHAPES[kind], definitions[`io.argoproj.workflow.v1alpha1.${kind}`], kind);
  }
  return found;
}

test.skipIf(!existsSync(SCHEMA))("our fields and their types are Argo's", () => {
  expect(differences(JSON.parse(readFileSync(SCHEMA, 'utf8')).definitions)).toEqual([]);
});

function errorsUnder(folder) {
  const names = readdirSync(folder, { recursive: true }).filter((name) => name.endsWith('.yaml'));
  const files = names.map((name) => ({ name, ...readManifests(readFileSync(join(folder, name))) }));
  const templates = templatesAmong(files.flatMap(({ documents }) => documents.map(({ value }) => value)));
  expect(files.length).toBeGreaterThan(30);
  return files.flatMap((file) =>
    checkManifests(file, { templates, mode: 'cluster' })
      .filter((fault) => isError(fault) && !fault.message.startsWith('unknown kind'))
      .map((fault) => formatFault(fault, file.name)),
  );
}

test('our conformance cases are valid', () => expect(errorsUnder('e2e/conformance')).toEqual([]));

test.skipIf(!existsSync(EXAMPLES))("Argo's examples are valid", () => expect(errorsUnder(EXAMPLES)).toEqual([]));
