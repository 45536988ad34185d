import type { ReactNode } from 'react';
import type { DraftObject } from '@/lib/api/draft';
import { Button } from '../ui/button';
import { Dialog } from '../ui/dialog';
import { Notice } from '../ui/states';

/** The stored objects that these would replace, as `Kind name`. */
export function replacedBy(objects: readonly DraftObject[]): string[] {
  return objects.filter(({ replaces }) => replaces).map(({ kind, name }) => `${kind} ${name}`);
}

export function ReplaceNotice({ replaced }: { replaced: readonly string[] }): ReactNode {
  return replaced.length > 0 && <Notice warning>This replaces the stored {replaced.join(', ')}.</Notice>;
}

export function ReplaceDialog(props: {
  replaced: readonly string[];
  onConfirm: () => void;
  onClose: () => void;
}): ReactNode {
  const { replaced, onConfirm, onClose } = props;
  return (
    <Dialog
      title="Replace what is stored?"
      description={`This replaces the stored ${replaced.join(', ')}, and cannot be undone. To keep both, change the name in the text.`}
      onClose={onClose}
      footer={
        <>
          <Button onClick={onClose}>Cancel</Button>
          <Button variant="danger" onClick={onConfirm}>
            Replace
          </Button>
        </>
      }
    />
  );
}
