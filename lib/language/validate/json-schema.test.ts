import { readdirSync, readFileSync } from 'node:fs';
import Ajv from 'ajv';
import { expect, test } from 'vitest';
import { readManifests } from '../manifests';
import { shapeFaults } from '.';
import { jsonSchema } from './json-schema';

const fits = new Ajv({ strict: false }).compile(jsonSchema());
const workflow = (spec) => ({ apiVersion: 'argoproj.io/v1alpha1', kind: 'Workflow', metadata: { name: 'w' }, spec });
const withTemplate = (template) => workflow({ templates: [{ name: 'a', ...template }] });

test('the schema takes every example, test and conformance case of ours', () => {
  const values = ['examples', 'e2e/conformance'].flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' })
      .filter((name) => name.endsWith('.yaml'))
      .flatMap((name) => readManifests(readFileSync(`${folder}/${name}`)).documents.map(({ value }) => value)),
  );
  expect(values.length).toBeGreaterThan(80);
  expect(values.filter((value) => !fits(value) && shapeFaults(value).length === 0)).toEqual([]);
});

test.each([
  [false, 'a misspelt field', workflow({ entrypiont: 'a' })],
  [false, 'a number for text', withTemplate({ container: { command: [1] } })],
  [false, 'an unknown choice', withTemplate({ retryStrategy: { retryPolicy: 'Sometimes' } })],
  [false, 'a missing field', withTemplate({ http: { method: 'GET' } })],
  [false, 'a fault in an inline template', withTemplate({ steps: [[{ name: 's', inline: { contaner: {} } }]] })],
  [false, 'a malformed quantity', withTemplate({ container: { resources: { limits: { memory: '2 GB' } } } })],
  [true, 'a tag for a choice', withTemplate({ retryStrategy: { retryPolicy: '{{inputs.parameters.policy}}' } })],
  [true, 'a field with no value', workflow({ onExit: null })],
  [true, 'defaults without required fields', workflow({ templateDefaults: { http: { method: 'GET' } } })],
])('like the validator, it says %s to %s', (isValid, _, value) => {
  expect([fits(value), shapeFaults(value).length === 0]).toEqual([isValid, isValid]);
});

test("it leaves other programs' objects alone", () => {
  expect(fits({ apiVersion: 'apps/v1', kind: 'Deployment', spec: { replicas: 1 } })).toBe(true);
});
