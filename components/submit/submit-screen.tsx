'use client';
import { useSearchParams } from 'next/navigation';
import type { ReactNode } from 'react';
import { prefilledParameters } from '@/lib/query/argo-links';
import { useSettings } from '../shell/settings';
import { DRAFT_PARAMETER } from './drafts';
import { ManifestForm } from './manifest-form';
import { TemplateForm } from './template-form';

export function SubmitScreen(): ReactNode {
  const search = useSearchParams();
  const { namespace: defaultNamespace } = useSettings();
  const namespace = search.get('namespace') ?? defaultNamespace;
  const [template, clusterTemplate, kind] = ['template', 'clusterTemplate', 'new'].map((key) => search.get(key));
  const name = template ?? clusterTemplate;
  const key = new URLSearchParams([...search].filter(([name]) => name !== DRAFT_PARAMETER)).toString();
  if (!name)
    return (
      <ManifestForm key={key} kind={kind === 'template' || kind === 'schedule' ? kind : 'run'} namespace={namespace} />
    );
  const prefilled = {
    namespace,
    parameters: prefilledParameters(new URLSearchParams(key)),
    entrypoint: search.get('entrypoint') ?? undefined,
  };
  return <TemplateForm key={key} template={{ name, namespace: template ? namespace : '' }} prefilled={prefilled} />;
}
