import type { Fault, Path, Position } from '@/lib/language/fault';
import { readManifests } from '@/lib/language/manifests';
import { isRecord } from '@/lib/model/json';

export interface ConfigSource {
  readonly settings: unknown;
  readonly faults: readonly Fault[];
  readonly locate: (path: Path) => Position | undefined;
}

/** Takes the keys themselves, or the whole ConfigMap as `kubectl get -o yaml` prints it. */
export function readSource(input: string | Uint8Array): ConfigSource {
  const { documents, faults } = readManifests(input);
  const [first, second] = documents;
  if (second) {
    const message = 'the settings must be one map, in one document';
    faults.push({ severity: 'error', message, path: [], position: second.locate([]) });
  }
  if (!first) return { settings: {}, faults, locate: () => undefined };
  const { value } = first;
  if (!isRecord(value) || value.kind !== 'ConfigMap') {
    return { settings: value, faults, locate: (path) => first.locate(path) };
  }

  const data = isRecord(value.data) ? value.data : {};
  const parse = (key: string): unknown => {
    const text = data[key];
    const inner = readManifests(typeof text === 'string' ? text : JSON.stringify(text), { splitLists: false });
    const path = ['data', key];
    faults.push(...inner.faults.map((fault) => ({ ...fault, path, position: first.locate(path) })));
    return inner.documents[0]?.value;
  };
  if ('config' in data) {
    return { settings: parse('config') ?? {}, faults, locate: () => first.locate(['data', 'config']) };
  }
  const settings = Object.fromEntries(Object.keys(data).map((key) => [key, parse(key)]));
  return { settings, faults, locate: (path) => first.locate(['data', ...path.slice(0, 1)]) };
}
