import { formatTime } from './time-layout';
import { instantAtMs } from './time-zone';

const LAYOUTS: Readonly<Record<string, string>> = {
  A: 'Monday',
  a: 'Mon',
  B: 'January',
  b: 'Jan',
  d: '02',
  H: '15',
  I: '03',
  L: '.000',
  M: '04',
  m: '01',
  p: 'PM',
  S: '05',
  Y: '2006',
  y: '06',
  Z: 'MST',
  z: '-0700',
};

/** What may follow `workflow.creationTimestamp.`, beside `RFC3339`; `s` is seconds since 1970. */
export const STRFTIME_CHARACTERS: readonly string[] = [...Object.keys(LAYOUTS), 's'];

/** Formats in UTC. A directive that Argo lacks stays as it is. */
export function strftime(format: string, ms: number): string {
  return format.replace(/%(.)/g, (directive, character: string) => {
    if (character === '%') return '%';
    if (character === 's') return String(Math.floor(ms / 1000));
    const layout = LAYOUTS[character];
    return layout === undefined ? directive : formatTime(layout, instantAtMs(ms));
  });
}
