import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { type LogAddress, withStyles } from '@/lib/views/logs';
import { plainText } from '@/lib/views/terminal';
import { AnsiText } from './ansi-text';
import { fetchLogPage } from './log-api';

const SHOWN_LINES = 3;
/** Logs often end in blank lines. */
const FETCHED_LINES = 10;

/** The end of a finished step's log. It is as high before it has loaded as after. */
export function LastLines({ address }: { address: LogAddress }): ReactNode {
  const { data, error } = useQuery({
    queryKey: ['last-lines', address],
    queryFn: ({ signal }) => fetchLogPage(address, { count: FETCHED_LINES }, signal),
  });
  const styled = withStyles(data?.lines ?? []);
  const lines = data?.lines
    .map((line, index) => ({ line, styled: styled[index] }))
    .filter(({ line }) => plainText(line.text).trim())
    .slice(-SHOWN_LINES);
  return (
    <span className="block h-13.5 font-mono text-code [font-variant-ligatures:none]">
      {lines?.map((each) => (
        <span key={each.line.number} className="block overflow-hidden text-ellipsis whitespace-pre">
          <AnsiText {...each} withoutLinks />
        </span>
      ))}
      <span className="line-clamp-3 font-sans text-muted">
        {error?.message ?? (lines?.length === 0 && (data?.notice ?? 'The step wrote nothing.'))}
      </span>
    </span>
  );
}
