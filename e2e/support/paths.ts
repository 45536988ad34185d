import { readdirSync } from 'node:fs';
import { basename, dirname } from 'node:path';

/** What stands for a dynamic segment that is not listed below. */
export const THING = 'thing';

/** The values to which a route gives a meaning of their own. */
const MEANINGFUL: Readonly<Record<string, readonly string[]>> = {
  name: [THING, 'submit', 'lint'],
  part: ['log', 'terminate', 'stop', 'suspend', 'resume', 'retry', 'resubmit', 'set'],
  action: ['suspend', 'resume', 'retry', 'resubmit'],
  shelf: ['workflows', 'archived-workflows'],
  side: ['outputs'],
};

/** Every page and route in app/, so that a new one is tested without being asked. */
export function everyPath(values: Readonly<Record<string, string>>): string[] {
  const choicesFor = (segment: string): readonly string[] => {
    const name = /^\[+\.*(\w+)/.exec(segment)?.[1];
    return name === undefined ? [segment] : (MEANINGFUL[name] ?? [values[name] ?? THING]);
  };
  const extend = (paths: string[], segment: string): string[] =>
    paths.flatMap((path) => choicesFor(segment).map((choice) => `${path}/${choice}`));
  return readdirSync('app', { recursive: true, encoding: 'utf8' })
    .filter((file) => /^(route\.ts|page\.tsx)$/.test(basename(file)))
    .map((file) =>
      dirname(file)
        .split('/')
        .filter((segment) => !/^[(.]/.test(segment)),
    )
    .flatMap((segments) => segments.reduce(extend, ['']))
    .map((path) => path || '/');
}
