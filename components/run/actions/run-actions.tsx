import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { ACTION_NAMES, type ActionName, disabledReasonFor, primaryActions } from '@/lib/views/actions';
import { Button } from '../../ui/button';
import { Menu, MenuItem } from '../../ui/menu';
import { RunLinks } from '../parts/links';
import { useRunPage } from '../store/run-store';
import { displayOf } from './action-display';

export function RunActions(): ReactNode {
  const { run, rights, unavailable, setPendingAction } = useRunPage();
  const reason = (action: ActionName): string | undefined => unavailable ?? disabledReasonFor(action, run, rights);
  return (
    <>
      <span className="contents max-md:hidden">
        <RunLinks scope="workflow" />
      </span>
      {primaryActions(run).map((action, index, all) => {
        const { label, icon, consequence, destructive } = displayOf(action);
        return (
          <Button
            key={action}
            icon={icon}
            variant={index === all.length - 1 && !destructive ? 'primary' : 'secondary'}
            className={index < all.length - 1 ? 'max-md:hidden' : undefined}
            tooltip={consequence}
            disabledReason={reason(action)}
            onClick={() => setPendingAction({ action })}
          >
            {label}
          </Button>
        );
      })}
      <Menu trigger={<Button icon={Ellipsis} aria-label="All actions" />}>
        {ACTION_NAMES.map((action) => (
          <MenuItem
            key={action}
            icon={displayOf(action).icon}
            description={displayOf(action).consequence}
            disabledReason={reason(action)}
            danger={action === 'delete'}
            onSelect={() => setPendingAction({ action })}
          >
            {displayOf(action).label}
          </MenuItem>
        ))}
      </Menu>
    </>
  );
}
