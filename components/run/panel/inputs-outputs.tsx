import type { ReactNode } from 'react';
import type { RunNode } from '@/lib/model/node';
import { type Outputs, type Parameter, parameterText } from '@/lib/model/template';
import type { Item } from '@/lib/views/item';
import { inputSource, outputSource } from '@/lib/views/sources';
import { ArtifactRow } from './artifact-row';
import { CodeBlock, EmptyMessage, Section, Sections } from './parts';

export function InputsOutputs({ item, node }: { item: Item; node: RunNode }): ReactNode {
  const { inputs, outputs } = node;
  if (!hasValues(inputs) && !hasValues(outputs)) {
    return (
      <EmptyMessage>
        This step has no inputs{node.finishedMs === undefined ? ', and no outputs yet' : ' or outputs'}.
      </EmptyMessage>
    );
  }
  return (
    <Sections>
      {hasValues(inputs) && (
        <Section title="Inputs">
          <Values parameters={inputs.parameters} sourceOf={(name) => inputSource(item, name)} />
          {inputs.artifacts?.map((artifact) => (
            <ArtifactRow key={artifact.name} node={node} side="inputs" artifact={artifact} />
          ))}
        </Section>
      )}
      {hasValues(outputs) && (
        <Section title="Outputs">
          <Values parameters={outputs.parameters} sourceOf={(name) => outputSource(item, name)} />
          {outputs.result !== undefined && (
            <Value name="result" text={outputs.result} source={node.type === 'Pod' ? 'standard output' : undefined} />
          )}
          {outputs.artifacts?.map((artifact) => (
            <ArtifactRow key={artifact.name} node={node} side="outputs" artifact={artifact} />
          ))}
        </Section>
      )}
    </Sections>
  );
}

function hasValues(values: Outputs | undefined): values is Outputs {
  return Boolean(values?.parameters?.length || values?.artifacts?.length || values?.result !== undefined);
}

export function Values(props: {
  parameters?: readonly Parameter[];
  sourceOf?: (name: string) => string | undefined;
}): ReactNode {
  return props.parameters?.map(({ name, value }) => (
    <Value key={name} name={name} text={parameterText(value ?? '')} source={props.sourceOf?.(name)} />
  ));
}

function Value({ name, text, source }: { name: string; text: string; source?: string }): ReactNode {
  return (
    <div className="space-y-1 pb-1">
      <p className="flex items-baseline justify-between gap-3">
        <span className="font-medium wrap-anywhere">{name}</span>
        {source && (
          <span title={source} className="truncate text-xs text-muted">
            from {source}
          </span>
        )}
      </p>
      <CodeBlock text={text} />
    </div>
  );
}
