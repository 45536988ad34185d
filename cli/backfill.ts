import { sleep, systemClock } from '@/controller/base/clock';
import { type BackfillPlan, type BackfillRequest, planInWords } from '@/lib/backfill/plan';
import { backfillProgress } from '@/lib/backfill/progress';
import { type Backfill, isOver } from '@/lib/backfill/record';
import { formatSlot } from '@/lib/format/time';
import { HeadwayError, ignoreCodes } from '@/lib/model/errors';
import { askServer, type ServerFlags } from './remote';
import { harmless } from './terminal';

const POLL_MS = 500;
/** How many polls in a row may find no server, so that `--wait` outlasts a restart. */
const MISSED_POLLS = 120;

interface BackfillFlags extends Partial<BackfillRequest>, ServerFlags {
  readonly wait?: boolean;
  readonly cancel?: boolean;
  readonly namespace: string;
  readonly output: 'text' | 'json';
}

interface Backfills {
  readonly items: readonly Backfill[];
}

export async function backfillCommand(cron: string, flags: BackfillFlags): Promise<void> {
  const { from, to, parallel, dryRun, output } = flags;
  const parts = cron.includes('/') ? cron.split('/') : [flags.namespace, cron];
  const path = `/api/headway/cron-workflows/${parts.map(encodeURIComponent).join('/')}/backfills`;
  const say = (...lines: string[]): void => {
    if (output === 'text') console.log(lines.map(harmless).join('\n'));
  };
  let answer: Backfills | BackfillPlan;
  if (flags.cancel) {
    answer = await askServer<Backfills>(flags, path, { method: 'DELETE' });
    say(...answer.items.map((each) => progressLine(each, [])));
  } else {
    if (!from || !to) throw new HeadwayError('Invalid', 'give the range with both --from and --to');
    const body = JSON.stringify({ from, to, parallel, dryRun });
    answer = await askServer<BackfillPlan>(flags, path, { method: 'POST', body });
    say(...planLines(answer));
    if (answer.backfill && flags.wait) {
      answer = { ...answer, backfill: await follow(() => askServer(flags, path), answer.backfill.id, say) };
    } else if (answer.backfill) say('The server carries it out. The same command with --wait follows it.');
    else if (dryRun) say('This was a dry run, so nothing was started.');
  }
  if (output === 'json') console.log(JSON.stringify(answer, null, 2));
}

function planLines(plan: BackfillPlan): string[] {
  const slots = plan.slots.map(
    ({ slotMs, name, phase }) =>
      `${formatSlot(slotMs, plan.timeZone)}  ${name}${phase ? `  has a run already (${phase})` : ''}`,
  );
  return [...slots, '', ...plan.warnings, planInWords(plan)];
}

function progressLine(backfill: Backfill, all: readonly Backfill[]): string {
  const { label, text } = backfillProgress(backfill, all);
  const refusal = backfill.halt?.kind === 'refused' ? `. ${backfill.halt.reason}` : '';
  return `${backfill.from} to ${backfill.to}: ${label}, ${text}${refusal}`;
}

/** Prints each change until the backfill is over, and sets the exit code by how it ended. */
async function follow(list: () => Promise<Backfills>, id: string, say: (line: string) => void): Promise<Backfill> {
  let [said, missed] = ['', 0];
  for (; ; await sleep(systemClock, POLL_MS)) {
    const all = (missed < MISSED_POLLS ? await list().catch(ignoreCodes('Unavailable')) : await list())?.items;
    missed = all ? 0 : missed + 1;
    if (!all) continue;
    const backfill = all.find((each) => each.id === id);
    if (!backfill) throw new HeadwayError('NotFound', 'the schedule no longer has a record of this backfill');
    const line = progressLine(backfill, all);
    if (line !== said) say(line);
    said = line;
    if (!isOver(backfill)) continue;
    if (backfillProgress(backfill, all).status !== 'succeeded') process.exitCode = 1;
    return backfill;
  }
}
