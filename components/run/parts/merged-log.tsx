import { ArrowDownToLine } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { formatCount, plural } from '@/lib/format/quantities';
import type { RunNode } from '@/lib/model/node';
import { type Line, type LogAddress, logLabel, MAX_LINES, type MergedLogMessage } from '@/lib/views/logs';
import { useTopic } from '../../live/use-topic';
import { LogFooter, LogPlaceholder } from '../../logs/log-footer';
import { LogFrame } from '../../logs/log-frame';
import { LogLines } from '../../logs/log-lines';
import { Button } from '../../ui/button';
import { MiddleTruncate } from '../../ui/middle-truncate';
import { ErrorState } from '../../ui/states';
import { useRunPage } from '../store/run-store';

/** The logs of all steps in a node, or in the run, each line labelled with its step. Key it by its address. */
export function MergedLog({ address }: { address: LogAddress }): ReactNode {
  const { run, retired, open } = useRunPage();
  const [log, setLog] = useState<MergedLogMessage>();
  const [following, setFollowing] = useState(true);
  const fault = useTopic('mergedLog', address, (message) =>
    setLog((previous) => (message.first || !previous ? message : appended(previous, message))),
  );
  const lines = log?.lines ?? [];

  const openLine = ({ nodeId, epoch, container, number }: Line): void =>
    open(nodeId, { panel: 'logs', epoch, container, line: number });
  const stepOf = ({ nodeId, epoch, container }: Line): ReactNode => {
    const isMeant = (node: RunNode): boolean => node.id === nodeId && node.epoch === epoch;
    const node = run.nodes.pick([nodeId ?? '']).find(isMeant) ?? retired.find(isMeant);
    return node && <MiddleTruncate text={logLabel(run, node, container)} keep={10} />;
  };
  return (
    <LogFrame address={address} hasTimes={lines[0]?.timeMs !== undefined} onOpenMatch={openLine} stepOf={stepOf}>
      {(format) => (
        <>
          {fault && <ErrorState title="Could not read the logs" help="logs" error={fault} className="m-3" />}
          {lines.length === 0 ? (
            <LogPlaceholder>{log && 'No step has written anything.'}</LogPlaceholder>
          ) : (
            <LogLines
              {...format}
              lines={lines}
              following={following}
              onFollowing={setFollowing}
              stepOf={stepOf}
              onPick={openLine}
              pickLabel="Show this line in its step’s log"
            />
          )}
          <LogFooter text={log?.notice ?? plural(lines.length, 'line')}>
            {!following && (
              <Button size="sm" icon={ArrowDownToLine} onClick={() => setFollowing(true)}>
                Follow
              </Button>
            )}
          </LogFooter>
        </>
      )}
    </LogFrame>
  );
}

function appended(previous: MergedLogMessage, message: MergedLogMessage): MergedLogMessage {
  const lines = [...previous.lines, ...message.lines];
  const cut = lines.length > MAX_LINES ? `Showing the last ${formatCount(MAX_LINES)} lines.` : undefined;
  return { first: false, lines: lines.slice(-MAX_LINES), notice: message.notice ?? previous.notice ?? cut };
}
