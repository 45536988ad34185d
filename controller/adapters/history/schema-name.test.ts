import { expect, test } from 'vitest';
import { schemaOf } from './schema-name';

test('a schema is named after its cluster and its instance', () => {
  expect([schemaOf(undefined), schemaOf('east', 'blue')]).toEqual(['headway_default', 'headway_east_blue']);
});

test.each(['arn:aws:eks:eu-central-1:123456789012:cluster/data-platform-production', 'é'.repeat(30)])(
  "two instances in the cluster %s differ within PostgreSQL's 63 bytes",
  (clusterName) => {
    const schemas = [schemaOf(clusterName, 'blue'), schemaOf(clusterName, 'green')];
    expect(schemas[0]).not.toBe(schemas[1]);
    for (const schema of schemas) expect(Buffer.byteLength(schema)).toBeLessThanOrEqual(63);
  },
);
