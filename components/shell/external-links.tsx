'use client';
import { ExternalLink } from 'lucide-react';
import type { ReactNode } from 'react';
import { fillLink, type LinkSubject } from '@/lib/format/links';
import { useNow } from '../live/use-now';
import { ButtonLink } from '../ui/button';
import { useSettings } from './settings';

interface ExternalLinksProps {
  scope: 'workflow' | 'workflow-list' | 'pod' | 'pod-logs';
  subject?: LinkSubject;
}

/** The config's `links` of one scope, as buttons. */
export function ExternalLinks({ scope, subject = {} }: ExternalLinksProps): ReactNode {
  const nowMs = useNow();
  return useSettings()
    .links.filter((link) => link.scope === scope)
    .map(({ name, url, target }) => (
      <ButtonLink
        key={name}
        icon={ExternalLink}
        href={fillLink(url, subject, nowMs)}
        target={target || '_blank'}
        rel="noreferrer"
      >
        {name}
      </ButtonLink>
    ));
}
