import { Ellipsis } from 'lucide-react';
import type { ReactNode } from 'react';
import { ACTION_NAMES, type ActionName, foremostActions, obstacleTo } from '@/lib/views/actions';
import { Button } from '../../ui/button';
import { Menu, MenuItem } from '../../ui/menu';
import { RunLinks } from '../parts/links';
import { useRunPage } from '../store/run-store';
import { lookOf } from './action-looks';

export function RunActions(): ReactNode {
  const { run, rights, unreachable, ask } = useRunPage();
  const reason = (action: ActionName): string | undefined => unreachable ?? obstacleTo(action, run, rights);
  return (
    <>
      <span className="contents max-md:hidden">
        <RunLinks scope="workflow" />
      </span>
      {foremostActions(run).map((action, index, all) => {
        const { label, icon, consequence, destructive } = lookOf(action);
        return (
          <Button
            key={action}
            icon={icon}
            variant={index === all.length - 1 && !destructive ? 'primary' : 'secondary'}
            className={index < all.length - 1 ? 'max-md:hidden' : undefined}
            tooltip={consequence}
            disabledReason={reason(action)}
            onClick={() => ask({ action })}
          >
            {label}
          </Button>
        );
      })}
      <Menu trigger={<Button icon={Ellipsis} aria-label="All actions" />}>
        {ACTION_NAMES.map((action) => (
          <MenuItem
            key={action}
            icon={lookOf(action).icon}
            description={lookOf(action).consequence}
            disabledReason={reason(action)}
            danger={action === 'delete'}
            onSelect={() => ask({ action })}
          >
            {lookOf(action).label}
          </MenuItem>
        ))}
      </Menu>
    </>
  );
}
