import { BookOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { manualPath } from '@/lib/manual/pages';
import { HELP_TOPICS, type HelpTopic } from '@/lib/manual/topics';
import { Link } from './navigation';

/** It opens a new tab, so that a form or a dialog keeps what was typed. */
export function HelpLink({ topic }: { topic: HelpTopic }): ReactNode {
  const { target, label } = HELP_TOPICS[topic];
  return (
    <Link href={manualPath(target)} target="_blank" className="link inline-flex items-center gap-1.5">
      <BookOpen aria-hidden className="size-3.5 shrink-0" />
      {label}
    </Link>
  );
}
