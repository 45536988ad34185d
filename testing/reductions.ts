import { isRecord } from '@/lib/model/json';

/** Each way to leave one element or field out of plain data, the largest cuts first. It does not look inside `whole` fields. */
export function* reductions(value: unknown, essential: ReadonlySet<string>, whole: readonly string[] = []): Generator {
  if (Array.isArray(value)) {
    for (const i of value.keys()) yield value.toSpliced(i, 1);
    for (const i of value.keys())
      for (const smaller of reductions(value[i], essential, whole)) yield value.with(i, smaller);
  } else if (isRecord(value)) {
    const keys = Object.keys(value).filter((key) => value[key] !== undefined);
    for (const key of keys) if (!essential.has(key)) yield { ...value, [key]: undefined };
    for (const key of keys.filter((each) => !whole.includes(each)))
      for (const smaller of reductions(value[key], essential, whole)) yield { ...value, [key]: smaller };
  }
}
