import { ArrowDownToLine, ArrowUpToLine } from 'lucide-react';
import type { ReactNode } from 'react';
import { plural } from '@/lib/format/quantities';
import type { LogAddress } from '@/lib/views/logs';
import { Button, IconButton } from '../ui/button';
import { CopyButton } from '../ui/copy-button';
import { Select } from '../ui/inputs';
import { ErrorState } from '../ui/states';
import { LogFooter, LogPlaceholder } from './log-footer';
import { LogFrame } from './log-frame';
import { LogLines } from './log-lines';
import { useStepLog } from './use-step-log';

interface StepLogProps {
  address: LogAddress;
  /** The line that the page's address names. */
  line?: number;
  /** What an empty log means, if not that the step wrote nothing. */
  emptyReason?: string;
  onLine: (line: number | undefined) => void;
  onContainer: (container: string) => void;
}

/** Give it a `key` of its address: it holds one log. */
export function StepLog({ address, line, emptyReason, onLine, onContainer }: StepLogProps): ReactNode {
  const { log, error, following, setFollowing, extend, jump, scrollTarget } = useStepLog(address, line);
  const { lines = [], total = 0, containers = [] } = log ?? {};
  const picker = containers.length > 1 && (
    <Select
      aria-label="Container"
      value={address.container ?? (containers.includes('main') ? 'main' : containers[0])}
      onChange={({ target }) => onContainer(target.value)}
      className="mx-1 w-28 shrink-0"
    >
      {containers.map((name) => (
        <option key={name}>{name}</option>
      ))}
    </Select>
  );
  const toEnd = (): void => {
    onLine(undefined);
    jump();
  };

  return (
    <LogFrame
      address={address}
      tools={picker}
      hasTimes={lines[0]?.timeMs !== undefined}
      onOpenMatch={({ number }) => onLine(number)}
    >
      {(format) => (
        <>
          {error !== undefined && (
            <ErrorState title="Could not read the log" help="logs" error={error} className="m-3" />
          )}
          {lines.length === 0 ? (
            <LogPlaceholder>{log && ((total === 0 && emptyReason) || emptyText(log))}</LogPlaceholder>
          ) : (
            <LogLines
              {...format}
              lines={lines}
              following={following}
              onFollowing={setFollowing}
              onEdge={extend}
              marked={line}
              scrollTarget={scrollTarget}
              onPick={({ number }) => onLine(number === line ? undefined : number)}
              pickLabel="Link to this line"
            />
          )}
          {total > 0 && (
            <LogFooter
              text={[plural(total, 'line'), log?.notice, following && !log?.complete && 'following']
                .filter(Boolean)
                .join(' · ')}
            >
              {line !== undefined && <CopyButton text={() => location.href} label={`Copy a link to line ${line}`} />}
              <IconButton size="sm" icon={ArrowUpToLine} label="Go to the start" onClick={() => jump(1)} />
              {!following && (
                <Button size="sm" icon={ArrowDownToLine} onClick={toEnd}>
                  {log?.complete ? 'End' : 'Follow'}
                </Button>
              )}
            </LogFooter>
          )}
        </>
      )}
    </LogFrame>
  );
}

function emptyText({ total, complete, notice }: { total: number; complete: boolean; notice?: string }): string {
  if (total > 0) return `The log has only ${plural(total, 'line')}.`;
  return notice ?? (complete ? 'The step wrote nothing.' : 'The step has written nothing yet.');
}
