import { ChevronLeft, ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { plural } from '@/lib/format/quantities';
import { Button } from '../ui/button';

interface PagerProps {
  total: number | undefined;
  cursor: string | undefined;
  next: string | undefined;
  onPageChange: (cursor: string | undefined) => void;
}

export function Pager({ total, cursor, next, onPageChange }: PagerProps): ReactNode {
  // Cursors only go forward. From a page that was opened by its URL, "Previous" goes to the first page.
  const [cameFrom, setCameFrom] = useState<Readonly<Record<string, string | undefined>>>({});
  function goToNext(to: string): void {
    setCameFrom({ ...cameFrom, [to]: cursor });
    onPageChange(to);
  }
  return (
    <footer className="flex h-9 shrink-0 items-center gap-1 border-t pr-2 pl-4 text-xs text-muted">
      <span className="mr-auto tabular-nums">{total !== undefined && plural(total, 'run')}</span>
      {(cursor || next) && (
        <>
          <Button
            variant="ghost"
            size="sm"
            icon={ChevronLeft}
            disabled={!cursor}
            onClick={() => onPageChange(cameFrom[cursor ?? ''])}
          >
            Previous
          </Button>
          <Button variant="ghost" size="sm" disabled={!next} onClick={() => next && goToNext(next)}>
            Next <ChevronRight aria-hidden className="size-3.5" />
          </Button>
        </>
      )}
    </footer>
  );
}
