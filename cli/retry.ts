import { quoted } from '@/lib/language/errors';
import { decode } from '@/lib/language/yaml/encoding';
import { HeadwayError } from '@/lib/model/errors';
import type { RetryPreview, RetryRequest } from '@/lib/model/retry';
import { readBytes } from './input';
import { diffLines, planLines } from './plan';
import { askServer, runRoute, type ServerFlags } from './remote';
import { harmless, painter } from './terminal';

interface RetryFlags extends ServerFlags {
  readonly currentTemplates?: boolean;
  readonly edit?: string;
  readonly input?: readonly string[];
  readonly skip?: readonly string[];
  readonly restart?: readonly string[];
  readonly parameter?: readonly string[];
  /** `-o json` and `--output STEP.NAME=VALUE` are one option. */
  readonly output?: readonly string[];
  readonly dryRun?: boolean;
  readonly namespace: string;
}

const FORMATS = ['text', 'json'];

function readAssignment(flag: string, text: string): { step: string; values: Record<string, string> } {
  const [, step, name, value] = /^(.+?)\.([\w-]+)=(.*)$/s.exec(text) ?? [];
  if (step && name && value !== undefined) return { step, values: { [name]: value } };
  throw new HeadwayError('Invalid', `${flag} takes STEP.NAME=VALUE, and was given ${quoted(text)}`);
}

async function readText(path: string): Promise<string> {
  const text = decode(await readBytes(path));
  if (typeof text === 'string') return text;
  throw new HeadwayError('Invalid', `${path}:${text.line}: this is not UTF-8 or UTF-16 text; save the file as UTF-8`);
}

async function requestOf({ edit, input = [], skip = [], output = [], ...flags }: RetryFlags): Promise<RetryRequest> {
  const given = output.filter((each) => !FORMATS.includes(each)).map((each) => readAssignment('--output', each));
  for (const { step } of given.filter((each) => !skip.includes(each.step)))
    throw new HeadwayError(
      'Invalid',
      `outputs can be given only to a step that is skipped; add --skip ${quoted(step)}`,
    );
  const outputsOf = (step: string): Record<string, string> =>
    Object.assign({}, ...given.filter((each) => each.step === step).map(({ values }) => values));
  return {
    currentTemplates: flags.currentTemplates,
    edit: edit === undefined ? undefined : await readText(edit),
    inputs: input.map((each) => readAssignment('--input', each)),
    skip: [...new Set(skip)].map((step) => ({ step, outputs: outputsOf(step) })),
    restart: flags.restart,
    parameters: flags.parameter,
  };
}

export async function retryCommand(run: string, flags: RetryFlags): Promise<void> {
  const ask = (route: string, request: RetryRequest): Promise<RetryPreview> =>
    askServer(flags, runRoute(run, flags.namespace, route), {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(request),
    });
  const request = await requestOf(flags);
  const keepsTemplates = !request.currentTemplates && request.edit === undefined;
  // It is only for a hint, so a caller who may not see the templates does without.
  const current = keepsTemplates
    ? await ask('retry-preview', { currentTemplates: true }).catch(() => undefined)
    : undefined;
  const preview = await ask(flags.dryRun ? 'retry-preview' : 'retry', request);

  if (flags.output?.findLast((each) => FORMATS.includes(each)) === 'json')
    console.log(JSON.stringify(preview, null, 2));
  else {
    const paint = painter(process.stdout);
    const diffs = preview.changes.flatMap((change) => [...diffLines(change, paint), '']);
    const outcome = flags.dryRun ? 'Nothing was changed (dry run).' : `${harmless(run)} goes on.`;
    console.log([...diffs, ...planLines(preview, paint), outcome].join('\n'));
  }
  if (current?.changes.length) {
    const names = harmless(current.changes.map(({ name }) => name).join(', '));
    console.error(
      `Note: this uses the templates that the run had. These have changed since: ${names}. Add --current-templates to use them.`,
    );
  }
}
