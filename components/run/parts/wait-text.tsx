import { Fragment, type ReactNode } from 'react';
import { runPath } from '@/lib/format/paths';
import { formatCount } from '@/lib/format/quantities';
import type { NodeId } from '@/lib/model/node';
import type { LockParty, Wait } from '@/lib/model/waits';
import { describeWait, foreignPartyName } from '@/lib/views/waits';
import { holdersOf } from '@/lib/views/why';
import { useClock } from '../../live/use-now';
import { Link } from '../../ui/navigation';
import { useOutline, useRunPage } from '../store/run-store';

const NAMED_HOLDERS = 4;

/** A wait in words, ticking, with links to whoever holds its locks. Without `nodeId` it is the run's own. */
export function WaitText({ wait, nodeId }: { wait: Wait; nodeId?: NodeId }): ReactNode {
  const { key } = useRunPage();
  const { locks } = useOutline();
  const party = { namespace: key.namespace, workflow: key.name, nodeId };
  const text = useClock((nowMs) => describeWait(wait, { nowMs, locks, party }));
  const holders = holdersOf(wait, locks);
  return (
    <>
      {text}
      {holders.slice(0, NAMED_HOLDERS).map((holder, index) => (
        <Fragment key={index}>
          {index === 0 ? '. Held by ' : ', '}
          <Holder {...holder} />
        </Fragment>
      ))}
      {holders.length > NAMED_HOLDERS && ` and ${formatCount(holders.length - NAMED_HOLDERS)} more`}
    </>
  );
}

function Holder(party: LockParty): ReactNode {
  const { namespace, workflow, nodeId, displayName, controller } = party;
  const { key, open } = useRunPage();
  if (!workflow) return 'a run that you may not see';
  if (controller !== undefined) return foreignPartyName(party);
  if (nodeId && namespace === key.namespace && workflow === key.name) {
    return (
      <button type="button" className="link" onClick={() => open(nodeId)}>
        {displayName ?? workflow}
      </button>
    );
  }
  return (
    <Link href={runPath({ namespace, name: workflow }, nodeId)} className="link">
      {displayName && displayName !== workflow ? `${workflow} › ${displayName}` : workflow}
    </Link>
  );
}
