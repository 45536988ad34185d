import type { Fault, Path, Position } from '@/lib/language/fault';
import { readManifests } from '@/lib/language/manifests';
import { applyPatch } from '@/lib/live/merge-patch';
import { isRecord } from '@/lib/model/json';

export interface ConfigSource {
  readonly settings: unknown;
  readonly faults: readonly Fault[];
  readonly locate: (path: Path) => Position | undefined;
}

/** A ConfigMap's key that holds any number of settings. Every other key is the name of one setting. */
const WHOLE_KEY = /^config$|\.ya?ml$/;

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
  // One without metadata was put together from a folder, so its lines are in no file.
  const place = (key: string | number): Position | undefined =>
    value.metadata ? first.locate(['data', key]) : undefined;
  const parse = (key: string): unknown => {
    const text = data[key];
    const inner = readManifests(typeof text === 'string' ? text : JSON.stringify(text), { splitLists: false });
    faults.push(...inner.faults.map((fault) => ({ ...fault, path: ['data', key], position: place(key) })));
    return inner.documents[0]?.value;
  };
  const keys = Object.keys(data).sort();
  let settings = Object.fromEntries(keys.filter((key) => !WHOLE_KEY.test(key)).map((key) => [key, parse(key)]));
  const holders = new Map<string | number, string>();
  for (const key of keys.filter((each) => WHOLE_KEY.test(each))) {
    const part = parse(key) ?? {};
    if (isRecord(part)) {
      settings = applyPatch(settings, part);
      for (const name of Object.keys(part)) holders.set(name, key);
    } else faults.push({ severity: 'error', message: 'expected a map', path: ['data', key], position: place(key) });
  }
  return { settings, faults, locate: ([name = '']) => place(holders.get(name) ?? name) };
}
