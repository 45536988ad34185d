import { redirect } from 'next/navigation';
import type { ReactNode } from 'react';
import { TemplateScreen } from '@/components/templates/template-screen';
import { submitTemplatePath } from '@/lib/format/paths';
import { type PageProps, searchOf } from './search';

/** A cluster template's path has no namespace. */
export async function TemplatePage(props: PageProps<{ namespace?: string; name: string }>): Promise<ReactNode> {
  const { namespace = '', name } = await props.params;
  const search = await searchOf(props);
  // Argo's link to a prefilled submit form.
  if (search.get('sidePanel') === 'submit') redirect(`${submitTemplatePath({ namespace, name })}&${search.toString()}`);
  return <TemplateScreen namespace={namespace} name={name} />;
}
