import { Clock, Regex, WrapText } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Line, LogAddress } from '@/lib/views/logs';
import { IconButton } from '../ui/button';
import { DownloadLink } from '../ui/download-link';
import { SearchInput } from '../ui/inputs';
import { useDebounced } from '../ui/use-debounced';
import { downloadUrl } from './log-api';
import type { LineFormat } from './log-lines';
import { LogMatches } from './log-matches';

const DEBOUNCE_MS = 100;

interface LogFrameProps {
  address: LogAddress;
  /** Further controls. */
  tools?: ReactNode;
  hasTimes: boolean;
  onOpenMatch: (line: Line) => void;
  stepOf?: (line: Line) => ReactNode;
  /** The log itself, which gives way to the matches of a search. */
  children: (format: LineFormat) => ReactNode;
}

export function LogFrame({ address, tools, hasTimes, onOpenMatch, stepOf, children }: LogFrameProps): ReactNode {
  const [typed, setTyped] = useState('');
  const q = useDebounced(typed, DEBOUNCE_MS);
  const [regex, setRegex] = useState(false);
  const [format, setFormat] = useState<LineFormat>({ wrap: true, times: false });
  const toggle = (key: keyof LineFormat): { 'aria-pressed': boolean; onClick: () => void } => ({
    'aria-pressed': format[key],
    onClick: () => setFormat({ ...format, [key]: !format[key] }),
  });
  const open = (line: Line): void => {
    setTyped('');
    onOpenMatch(line);
  };

  return (
    <div className="relative flex min-h-0 flex-1 flex-col bg-surface">
      <div className="flex shrink-0 items-center gap-0.5 border-b px-3 py-2">
        <SearchInput
          aria-label="Search the log"
          placeholder={regex ? 'Regular expression' : 'Search the whole log'}
          value={typed}
          onChange={({ target }) => setTyped(target.value)}
          className="mr-1.5 max-w-md min-w-0 flex-1"
        />
        <IconButton icon={Regex} label="Regular expression" aria-pressed={regex} onClick={() => setRegex(!regex)} />
        <span className="ml-auto" />
        {tools}
        <IconButton icon={WrapText} label="Wrap lines" {...toggle('wrap')} />
        {hasTimes && <IconButton icon={Clock} label="Timestamps" {...toggle('times')} />}
        <DownloadLink href={downloadUrl(address)} label="Download" />
      </div>
      {typed && q ? (
        <LogMatches address={address} search={{ q, regex }} format={format} onOpen={open} stepOf={stepOf} />
      ) : (
        children(format)
      )}
    </div>
  );
}
