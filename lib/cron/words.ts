import cronstrue from 'cronstrue';
import { formatDuration } from '../format/quantities';
import { parsePattern } from '../language/cron-pattern';

/** "At 02:30, Monday through Friday". A schedule that cannot be read is given back as it is. */
export function scheduleInWords(text: string): string {
  try {
    const pattern = parsePattern(text, '');
    if ('everyMs' in pattern) return `Every ${formatDuration(pattern.everyMs)}`;
    const words = cronstrue.toString(pattern.fields.replaceAll('?', '*'), { use24HourTimeFormat: true });
    return text.includes('TZ=') ? `${words} (${pattern.zone})` : words;
  } catch {
    return text;
  }
}
