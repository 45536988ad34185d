// A retry's preview, for a terminal.
import { createTwoFilesPatch, FILE_HEADERS_ONLY } from 'diff';
import { formatCount } from '@/lib/format/quantities';
import { PLANNED_ACTIONS, type RetryPreview, type TemplateChange } from '@/lib/model/retry';
import { PLAN_TITLES } from '@/lib/views/retry-preview';
import { harmless, type Paint } from './terminal';

const STEPS_SHOWN = 20;

export function diffLines({ name, before, after }: TemplateChange, paint: Paint): string[] {
  const options = { context: 3, headerOptions: FILE_HEADERS_ONLY };
  const lines = createTwoFilesPatch(name, name, before, after, undefined, undefined, options).trimEnd().split('\n');
  const painted = (line: string): string =>
    line.startsWith('+')
      ? paint('green', line)
      : line.startsWith('-')
        ? paint('red', line)
        : line.startsWith('@')
          ? paint('dim', line)
          : line;
  return lines.map(harmless).map((line, index) => (index < 2 ? paint('bold', line) : painted(line)));
}

export function planLines({ steps }: RetryPreview, paint: Paint): string[] {
  return PLANNED_ACTIONS.flatMap((action) => {
    const listed = steps.filter((step) => step.action === action);
    const lines = listed
      .slice(0, STEPS_SHOWN)
      .map(({ step, reason }) => `  ${harmless(step)}${reason ? paint('dim', `: ${harmless(reason)}`) : ''}`);
    const more = listed.length > STEPS_SHOWN ? [`  … and ${formatCount(listed.length - STEPS_SHOWN)} more`] : [];
    return listed.length > 0
      ? [paint('bold', `${PLAN_TITLES[action]} (${formatCount(listed.length)})`), ...lines, ...more]
      : [];
  });
}
