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

/** One way to ask for a page or a route. */
export interface Address {
  /** Under app/. */
  readonly file: string;
  readonly path: string;
  /** As Next.js gives them to the route. */
  readonly params: Readonly<Record<string, string | readonly string[]>>;
}

/** Every page and route in app/, so that a new one is tested without being asked. */
export function everyAddress(values: Readonly<Record<string, string>>): Address[] {
  const extend = ({ file, path, params }: Address, segment: string): Address[] => {
    const [, rest, name] = /^\[+(\.*)(\w+)/.exec(segment) ?? [];
    if (name === undefined) return [{ file, path: `${path}/${segment}`, params }];
    return (MEANINGFUL[name] ?? [values[name] ?? THING]).map((value) => ({
      file,
      path: `${path}/${value}`,
      params: { ...params, [name]: rest ? [value] : value },
    }));
  };
  const addressesOf = (file: string): Address[] =>
    dirname(file)
      .split('/')
      .filter((segment) => !/^[(.]/.test(segment))
      .reduce<Address[]>(
        (found, segment) => found.flatMap((each) => extend(each, segment)),
        [{ file, path: '', params: {} }],
      );
  return readdirSync('app', { recursive: true, encoding: 'utf8' })
    .filter((file) => /^(route\.ts|page\.tsx)$/.test(basename(file)))
    .flatMap(addressesOf);
}

export function everyPath(values: Readonly<Record<string, string>>): string[] {
  return everyAddress(values).map(({ path }) => path || '/');
}
