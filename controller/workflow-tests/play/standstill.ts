import { quoted } from '@/lib/language/errors';
import { TOP } from '@/lib/model/node';
import { stepPath } from '@/lib/views/names';
import { waitLabel } from '@/lib/views/waits';
import type { Played } from './player';

const WAITS_SHOWN = 3;

/** Why a run that was played as far as it goes has not ended. */
export function standstillOf({ run: { nodes, status }, endless }: Played): string {
  if (endless)
    return `${quoted(stepPath(nodes, endless))} is still being retried after ${nodes.tally(endless.id).children.all - 1} attempts`;
  const waiters = [...nodes.descendants(TOP)].map((node) => ({ name: stepPath(nodes, node), waits: node.waits }));
  return [...waiters, { name: 'the run', waits: status.waits }]
    .flatMap(({ name, waits = [] }) =>
      waits.filter(({ kind }) => kind !== 'children').map((wait) => `${name}: ${waitLabel(wait)}`),
    )
    .slice(0, WAITS_SHOWN)
    .join('; ');
}
