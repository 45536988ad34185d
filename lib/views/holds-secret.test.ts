import { expect, test } from 'vitest';
import { holdsSecret } from './holds-secret';

const WORKFLOW = `kind: Workflow
metadata: {name: reads-a-secret}
spec:
  templates:
    - container: {env: [{name: KEY, valueFrom: {secretKeyRef: {name: db, key: key}}}]}
    - data: {source: {}}
`;

test.each(
  Object.entries({
    alone: 'kind: Secret\ndata: {key: eA==}',
    'after another document': `${WORKFLOW}---\nkind: "Secret"\ndata: {key: eA==}`,
    'in a List': 'kind: List\nitems:\n  - {kind: ConfigMap}\n  - {kind: Secret, data: {key: eA==}}',
    'in JSON': '{"kind":"Secret","data":{"key":"eA=="}}',
    'in a resource template': `${WORKFLOW}    - resource: {manifest: "{\\"kind\\": \\"Secret\\"}"}`,
    'in text that does not parse': 'kind: Secret\ndata: {key: "eA',
    'before its kind is typed': `${WORKFLOW}---\napiVersion: v1\ndata:\n  key: eA==\nkind: Se`,
    'by its stringData': 'stringData:\n  key: x',
    'with an alias for its kind': 'a: &k Secret\nkind: *k\ndata: {key: eA==}',
  }),
)('a Secret is found %s', (_, text) => expect(holdsSecret(text)).toBe(true));

test('a workflow that only reads a Secret holds none, and nor does a ConfigMap', () => {
  expect(holdsSecret(`${WORKFLOW}---\ndata: {a: b}\nkind: ConfigMap`)).toBe(false);
});
