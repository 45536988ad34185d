import { reductions } from '../reductions';
import type { Scenario } from './scenario';
import { simulate } from './simulate';

/** Without these a scenario is not one, and a manifest only fails validation. */
const ESSENTIAL = new Set([
  'seed',
  'settings',
  'mode',
  'workflows',
  'actions',
  'faults',
  'timeless',
  'name',
  'atMs',
  'spec',
  'verb',
  'workflow',
  'container',
  'limit',
]);

/** A scenario that breaches the same rule, and from which nothing more can be left out. */
export async function shrink(start: Scenario, rule: string): Promise<Scenario> {
  let scenario = start;
  for (let shrunk = true; shrunk; ) {
    shrunk = false;
    // After a cut the reductions before it are mostly the same ones, so the search goes on from where it was.
    for (let position = 0; ; position += 1) {
      const candidate = [...reductions(scenario, ESSENTIAL, ['container'])][position] as Scenario | undefined;
      if (!candidate) break;
      if ((await simulate(candidate)).breach?.rule !== rule) continue;
      scenario = candidate;
      shrunk = true;
      position -= 1;
    }
  }
  return scenario;
}
