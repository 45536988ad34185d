// The part of kubectl's command line that a resource template may use. Any other flag is refused by name.
import { parseArgs } from 'node:util';
import { messageOf } from '@/lib/model/json';

const TEXTS = ['field-selector', 'field-manager', 'grace-period', 'subresource', 'timeout'] as const;
/** These take a value only after `=`, and mean `true` without one. */
const SWITCHES = [
  'all',
  'all-namespaces',
  'cascade',
  'dry-run',
  'force',
  'force-conflicts',
  'ignore-not-found',
  'now',
  'overwrite',
  'save-config',
  'server-side',
  'validate',
  'wait',
] as const;

type FlagName = (typeof TEXTS)[number] | (typeof SWITCHES)[number] | 'namespace' | 'selector';

export interface KubectlFlags {
  readonly values: Readonly<Partial<Record<FlagName, string>>>;
  /** Each type as it was written, with a name or, for all that the selectors match, without. */
  readonly targets: readonly { readonly type: string; readonly name?: string }[];
}

const OPTIONS = {
  ...Object.fromEntries([...TEXTS, ...SWITCHES].map((name) => [name, { type: 'string' } as const])),
  namespace: { type: 'string', short: 'n' },
  selector: { type: 'string', short: 'l' },
} as const;

export function parseFlags(flags: readonly string[] = []): KubectlFlags {
  try {
    const { values, positionals } = parseArgs({
      args: flags.map(spelledOut),
      options: OPTIONS,
      allowPositionals: true,
    });
    return { values, targets: targetsOf(positionals) };
  } catch (error) {
    const unknown = /^Unknown option ('[^']*')/.exec(messageOf(error))?.[1];
    throw unknown ? new Error(`the flag ${unknown} is not supported in a resource template`) : error;
  }
}

export function isOn(value: string | undefined): boolean {
  return value !== undefined && value !== 'false' && value !== 'none';
}

function spelledOut(flag: string): string {
  if (flag === '-A') return '--all-namespaces=true';
  return SWITCHES.some((name) => flag === `--${name}`) ? `${flag}=true` : flag.replace(/^(-[nl])=/, '$1');
}

function targetsOf(words: readonly string[]): KubectlFlags['targets'] {
  const [types, ...names] = words;
  if (types === undefined) return [];
  if (types.includes('/')) {
    return words.map((word) => {
      const [type, name, ...rest] = word.split('/');
      if (!type || !name || rest.length > 0) throw new Error(`"${word}" is not of the form type/name`);
      return { type, name };
    });
  }
  return types.split(',').flatMap((type) => (names.length > 0 ? names.map((name) => ({ type, name })) : [{ type }]));
}
