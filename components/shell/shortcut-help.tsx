import type { ReactNode } from 'react';
import { Kbd } from '../ui/badge';
import { Dialog } from '../ui/dialog';

const GROUPS: Record<string, Record<string, readonly string[]>> = {
  Everywhere: { 'Command palette': ['Ctrl/⌘', 'K'], Search: ['/'], 'Close, or clear': ['Esc'], 'This help': ['?'] },
  Lists: { 'Next, previous': ['j', 'k'], Open: ['Enter'], Select: ['x'], 'Go to the selection’s actions': ['a'] },
  'A run': {
    'Graph, tree, timeline': ['1', '2', '3'],
    'Next failure': ['n'],
    Logs: ['l'],
    'Fit the graph': ['f'],
    'Retry dialog': ['r'],
    'Follow an edge': ['←', '→'],
  },
  Editor: { 'Submit or save': ['Ctrl/⌘', 'Enter'], 'Leave the editor': ['Esc', 'Tab'] },
};

export function ShortcutHelp({ onClose }: { onClose: () => void }): ReactNode {
  return (
    <Dialog size="md" title="Keyboard shortcuts" onClose={onClose}>
      <div className="gap-10 sm:columns-2">
        {Object.entries(GROUPS).map(([group, shortcuts]) => (
          <section key={group} className="mb-4 break-inside-avoid">
            <h3 className="mb-1 text-xs font-medium text-muted">{group}</h3>
            <dl>
              {Object.entries(shortcuts).map(([what, keys]) => (
                <div key={what} className="flex h-7 items-center justify-between">
                  <dt>{what}</dt>
                  <dd className="flex gap-1">
                    {keys.map((key) => (
                      <Kbd key={key}>{key}</Kbd>
                    ))}
                  </dd>
                </div>
              ))}
            </dl>
          </section>
        ))}
      </div>
    </Dialog>
  );
}
