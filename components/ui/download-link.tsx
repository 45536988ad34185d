import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import { Tooltip } from './tooltip';

/** With `download`, a failure shows among the browser's downloads, and the page stays. */
export function DownloadLink({ href, label }: { href: string; label: string }): ReactNode {
  return (
    <Tooltip content={label}>
      <a
        href={href}
        download
        aria-label={label}
        className="grid size-7 shrink-0 place-items-center rounded-md text-muted hover:bg-hover hover:text-text"
      >
        <Download aria-hidden className="size-3.5" />
      </a>
    </Tooltip>
  );
}
