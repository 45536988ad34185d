import { DEFAULT_SCHEMA, dump, Type } from 'js-yaml';
import { ExactNumber } from '../../model/json';

const SCHEMA = DEFAULT_SCHEMA.extend({
  implicit: [new Type('!exact', { kind: 'scalar', resolve: () => false, instanceOf: ExactNumber, represent: String })],
});

/** js-yaml's `dump`, for data that may hold an `ExactNumber`. */
export function dumpYaml(value: unknown, { sortKeys = false } = {}): string {
  return dump(value, { schema: SCHEMA, noRefs: true, skipInvalid: true, lineWidth: -1, sortKeys });
}
