import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { runApiPath } from '@/lib/format/paths';
import { dumpYaml } from '@/lib/language/yaml/dump';
import type { RunNode } from '@/lib/model/node';
import type { Template } from '@/lib/model/template';
import { toArgoWorkflow } from '@/lib/model/to-argo';
import type { Item } from '@/lib/views/item';
import { LogFooter } from '../../logs/log-footer';
import { api } from '../../ui/api';
import { CopyButton } from '../../ui/copy-button';
import { ErrorState } from '../../ui/states';
import { YamlEditor } from '../../ui/yaml-editor';
import { useRunPage } from '../store/run-store';
import { CodeBlock, EmptyMessage, Section } from './parts';

function useResolvedTemplate(node: RunNode | undefined): UseQueryResult<{ template?: Template }> {
  const { key, run } = useRunPage();
  const query = { nodeId: node?.id, epoch: node?.epoch };
  return useQuery({
    queryKey: ['template', run.metadata.uid, query],
    queryFn: ({ signal }) => api<{ template?: Template }>(runApiPath(key, 'template'), { query, signal }),
    enabled: node !== undefined,
    staleTime: Infinity,
  });
}

export function ManifestTab({ item, node }: { item: Item; node?: RunNode }): ReactNode {
  const started = node?.inputs || node?.step ? node : undefined;
  const { data, error, isLoading } = useResolvedTemplate(started);
  const template = data?.template ?? (item.parent?.template?.containerSet ? item.parent : item).template;
  if (error) return <ErrorState title="Could not resolve the template" error={error} className="m-4" />;
  if (isLoading) return null;
  if (!template) return <EmptyMessage>The run does not hold this step’s template.</EmptyMessage>;
  return (
    <Yaml
      value={template}
      note={data?.template ? 'The template, with its values filled in.' : 'The template, as written.'}
    />
  );
}

export function WorkflowManifest(): ReactNode {
  const { apiVersion, kind, metadata, spec } = toArgoWorkflow(useRunPage().run, { nodes: false });
  const { namespace, name, labels, annotations } = metadata;
  const value = { apiVersion, kind, metadata: { name, namespace, labels, annotations }, spec };
  return <Yaml value={value} note="The workflow, without its status." />;
}

function Yaml({ value, note }: { value: object; note: string }): ReactNode {
  const text = dumpYaml(value);
  return (
    <>
      <YamlEditor label="YAML" value={text} className="flex-1" />
      <LogFooter text={note}>
        <CopyButton text={text} label="Copy the YAML" />
      </LogFooter>
    </>
  );
}

export function Command({ node }: { node: RunNode }): ReactNode {
  const { container, script } = useResolvedTemplate(node).data?.template ?? {};
  const { command = [], args = [] } = container ?? script ?? {};
  const words = [...command, ...args]
    .map(String)
    .map((word) => (/^[\w./:=@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`));
  return (
    <>
      {words.length > 0 && (
        <Section title="Command">
          <CodeBlock text={words.join(' ')} />
        </Section>
      )}
      {script && (
        <Section title="Script">
          <CodeBlock text={script.source} />
        </Section>
      )}
    </>
  );
}
