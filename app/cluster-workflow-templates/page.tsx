import { redirect } from 'next/navigation';

export default function ClusterTemplatesPage(): never {
  redirect('/workflow-templates?namespace=');
}
