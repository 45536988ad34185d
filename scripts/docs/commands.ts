// The tables of docs/cli.md, from what the built command prints for `--help`.
import { execFileSync } from 'node:child_process';
import { code, type Tables, table } from './tables';

interface Entry {
  readonly term: string;
  readonly text: string;
}

/** An option that this many commands share is listed once. */
const SHARED_BY = 4;

/** That variable would change a default that is printed. */
function helpOf(...command: string[]): string {
  return execFileSync(process.execPath, ['dist/headway.js', ...command, '--help'], {
    encoding: 'utf8',
    env: { ...process.env, HEADWAY_INSECURE_SKIP_VERIFY: undefined },
  });
}

function entriesUnder(heading: string, help: string): Entry[] {
  const [section = ''] = help.split(`\n${heading}:\n`)[1]?.split('\n\n') ?? [];
  const lines = section
    .replace(/\n {3,}/g, ' ')
    .trim()
    .split('\n');
  return lines
    .map((line) => line.trim().split(/ {2,}/))
    .map(([term = '', text = '']) => ({ term, text }))
    .filter(({ term }) => !/^(help\b|-h,|$)/.test(term));
}

function sentence(text: string): string {
  const marked = text.replace(/"([^"]*)"/g, '`$1`').replace(/(?<=^| )(--?[a-z][a-z-]*|HEADWAY_\w+)/g, '`$1`');
  return `${marked.charAt(0).toUpperCase()}${marked.slice(1)}.`;
}

export function commandTables(): Tables {
  const commands = entriesUnder('Commands', helpOf()).map(({ term, text }) => {
    const [name = ''] = term.split(' ');
    return { name, usage: term.replace(' [options]', ''), text, options: entriesUnder('Options', helpOf(name)) };
  });
  const usersOf = ({ term, text }: Entry): string[] =>
    commands
      .filter(({ options }) => options.some((own) => own.term === term && own.text === text))
      .map(({ name }) => name);
  const isShared = (option: Entry): boolean => usersOf(option).length >= SHARED_BY;
  const shared = new Map(commands.flatMap(({ options }) => options.filter(isShared)).map((each) => [each.term, each]));
  const row = ({ term, text }: Entry): string[] => [code(term), sentence(text)];
  const own = commands
    .map(({ name, options }) => ({ name, rows: options.filter((each) => !isShared(each)).map(row) }))
    .filter(({ rows }) => rows.length > 0);
  return {
    commands: table(
      ['Command', 'Purpose'],
      commands.map(({ name, usage, text }) => [`[${code(usage)}](#${name})`, sentence(text)]),
    ),
    shared: table(
      ['Option', 'Meaning', 'Commands'],
      [...shared.values()].map((option) => [...row(option), usersOf(option).map(code).join(', ')]),
    ),
    ...Object.fromEntries(own.map(({ name, rows }) => [name, table(['Option', 'Meaning'], rows)])),
  };
}
