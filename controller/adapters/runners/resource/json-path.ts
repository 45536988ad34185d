// kubectl's JSONPath templates: text with `{paths}`, `{"strings"}` and `{range path}...{end}` in it.

import { type JSONValue, jsonpath } from 'json-p3';
import { stringifyJson } from '@/lib/model/json-text';

const QUOTED = String.raw`"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'`;
const ACTION = new RegExp(String.raw`\{((?:${QUOTED}|[^}"'])*)\}`);
/** Strings and numbers, which stay as they are, or a field after its dots. */
const FIELD = new RegExp(String.raw`${QUOTED}|[=<>]\s*-?\d+\.\d+|(\.\.?)((?:\\.|[^.[\]\s()=!<>,*\\])+)`, 'g');

export function renderJsonPath(template: string, object: unknown): string {
  // Splitting at a group leaves text at the even places, and what stood in braces at the odd ones.
  const parts = template.split(ACTION).map((part, index) => (index % 2 ? part.trim() : JSON.stringify(part)));
  return render(parts, object as JSONValue, object as JSONValue);
}

function render(actions: readonly string[], current: JSONValue, root: JSONValue): string {
  let text = '';
  for (let index = 0; index < actions.length; index++) {
    const action = actions[index] ?? '';
    if (action.startsWith('range ')) {
      const end = endOf(actions, index);
      const body = actions.slice(index + 1, end);
      for (const item of select(action.slice('range '.length).trim(), current, root)) text += render(body, item, root);
      index = end;
    } else if (action.startsWith('"')) {
      text += JSON.parse(action);
    } else if (action.startsWith("'")) {
      text += JSON.parse(`"${action.slice(1, -1).replaceAll('"', '\\"')}"`);
    } else {
      const values = select(action, current, root);
      text += values.map((value) => (typeof value === 'string' ? value : stringifyJson(value))).join(' ');
    }
  }
  return text;
}

function endOf(actions: readonly string[], start: number): number {
  for (let index = start, depth = 0; index < actions.length; index++) {
    if (actions[index]?.startsWith('range ')) depth++;
    if (actions[index] === 'end' && --depth === 0) return index;
  }
  throw new Error('{range} has no {end}');
}

/** kubectl's fields may hold `-`, `/` and escaped dots, which the standard takes only in brackets. */
function select(path: string, current: JSONValue, root: JSONValue): JSONValue[] {
  const standard = path
    .replace(/^[$@]/, '')
    .replace(/^(?=\w)/, '.')
    .replace(/^\.$|(?<!\.)\.(?=\[)/g, '')
    .replace(FIELD, (whole, dots?: string, field = '') => {
      if (!dots) return whole.replaceAll('\\.', '.');
      return `${dots === '..' ? dots : ''}[${JSON.stringify(field.replace(/\\(.)/g, '$1'))}]`;
    });
  const from = path.startsWith('$') ? root : current;
  // The library knows only doubles, so it finds the places, and the values are read from the original.
  const found = jsonpath.query(`$${standard}`, JSON.parse(stringifyJson(from)));
  return found
    .locations()
    .map((keys) => keys.reduce<JSONValue>((parent, key) => Reflect.get(Object(parent), key), from));
}
