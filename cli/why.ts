import { type Concern, type Explanation, KIND_LABELS } from '@/lib/attention/concern';
import { plural } from '@/lib/format/quantities';
import { foreignPartyName } from '@/lib/views/waits';
import type { FailureInWords, WaitInWords } from '@/lib/views/why';
import { askServer, runRoute, type ServerFlags } from './remote';
import { harmless } from './terminal';

const STUCK = 2;
const LINES_SHOWN = 20;
const STEPS_NAMED = 3;

interface WhyFlags extends ServerFlags {
  readonly namespace: string;
  readonly output: 'text' | 'json';
}

export async function whyCommand(run: string, flags: WhyFlags): Promise<void> {
  const { namespace, output } = flags;
  const why = await askServer<Explanation>(flags, runRoute(run, namespace, 'why'));
  console.log(output === 'json' ? JSON.stringify(why, null, 2) : linesOf(run, why).map(harmless).join('\n'));
  if (why.stuck) process.exitCode = STUCK;
}

function linesOf(run: string, { status, message, attention, waits, failures }: Explanation): string[] {
  // Argo's message gives only a node's id, where the failures below give the step's name.
  const isRedundant = failures.length > 0 && /^child '[^']*' failed$/.test(message ?? '');
  return [
    `${run}: ${status}${message && !isRedundant ? ` (${message})` : ''}`,
    // The waits and failures below say the others.
    ...attention.filter(({ kind }) => kind !== 'failed' && kind !== 'approval').flatMap(concernLines),
    ...section('Waits for', waits.map(waitLine)),
    ...section('Failed', failures.map(failureLine)),
  ];
}

function concernLines({ kind, name, step, cause, evidence, wayOut }: Concern): string[] {
  const subject = kind === 'schedule' ? ` (the schedule ${name})` : step && kind !== 'stuck' ? ` (${step})` : '';
  return [
    '',
    `${KIND_LABELS[kind]}${subject}: ${cause}`,
    ...evidence.map(({ text }) => `  ${text}`),
    `Way out: ${wayOut}`,
  ];
}

function section(title: string, lines: readonly string[]): string[] {
  const more = lines.length > LINES_SHOWN ? [`… and ${lines.length - LINES_SHOWN} more; -o json has them all`] : [];
  return lines.length === 0
    ? []
    : ['', `${title}:`, ...[...lines.slice(0, LINES_SHOWN), ...more].map((line) => `  ${line}`)];
}

function waitLine({ step, text, holders = [] }: WaitInWords): string {
  const names = holders.map((holder) => {
    if (holder.controller !== undefined) return foreignPartyName(holder);
    return holder.displayName ? `${holder.workflow} › ${holder.displayName}` : holder.workflow;
  });
  return `${step ? `${step}: ` : ''}${text}${names.length > 0 ? `; held by ${some(names)}` : ''}`;
}

function failureLine({ text, steps }: FailureInWords): string {
  return `${some(steps.map(({ step }) => step))}: ${text}`;
}

function some(names: readonly string[]): string {
  const rest = names.length - STEPS_NAMED;
  return names.slice(0, STEPS_NAMED).join(', ') + (rest > 0 ? ` and ${plural(rest, 'other')}` : '');
}
