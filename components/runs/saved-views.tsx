'use client';
import { Bookmark, BookmarkPlus, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Field, Input } from '../ui/inputs';
import { Menu, MenuItem, MenuSeparator } from '../ui/menu';
import { useLocalStorage } from '../ui/use-local-storage';

interface SavedView {
  readonly name: string;
  readonly query: string;
}

const BUILT_IN: readonly SavedView[] = [
  { name: 'All runs', query: '' },
  { name: 'In progress', query: 'phase:pending,running' },
  { name: 'Failed in the last day', query: 'phase:failed,error since:24h' },
];

export function SavedViews({ query, onChoose }: { query: string; onChoose: (query: string) => void }): ReactNode {
  const [saved = [], save] = useLocalStorage<readonly SavedView[]>('views');
  const [newName, setNewName] = useState<string>();
  const views = [...BUILT_IN, ...saved];
  const current = views.findLast((view) => view.query === query.trim());

  function add(name: string): void {
    save([...saved.filter((view) => view.name !== name), { name, query: query.trim() }]);
    setNewName(undefined);
  }

  return (
    <>
      <Menu
        align="start"
        trigger={
          <Button variant="ghost" icon={Bookmark}>
            {current?.name ?? 'Views'}
          </Button>
        }
      >
        {views.map((view, index) => (
          <MenuItem
            key={index}
            checked={view === current}
            description={view.query}
            onSelect={() => onChoose(view.query)}
          >
            {view.name}
          </MenuItem>
        ))}
        <MenuSeparator />
        {current && saved.includes(current) ? (
          <MenuItem icon={Trash2} onSelect={() => save(saved.filter((view) => view !== current))}>
            Forget this view
          </MenuItem>
        ) : (
          <MenuItem
            icon={BookmarkPlus}
            disabledReason={current && 'Search for something else first'}
            onSelect={() => setNewName('')}
          >
            Save this view…
          </MenuItem>
        )}
      </Menu>
      {newName !== undefined && (
        <Dialog
          title="Save this view"
          description="It is kept in this browser. To share it, send the page’s address."
          onClose={() => setNewName(undefined)}
          onSubmit={() => add(newName)}
          footer={
            <Button type="submit" variant="primary">
              Save
            </Button>
          }
        >
          <Field label="Name" hint={query}>
            {(control) => (
              <Input
                {...control}
                required
                maxLength={40}
                value={newName}
                onChange={(event) => setNewName(event.target.value)}
              />
            )}
          </Field>
        </Dialog>
      )}
    </>
  );
}
