const SECRET = /\bkind\W+secret|\bstringData\W*:/i;
const DATA_KEY = /\bdata["']?\s*:/;
const OTHER_KIND = /\bkind\W+(ConfigMap|\w*Workflow\w*)\b/;

/**
 * It matches text and parses nothing, since a draft is often half typed, and a `resource` template holds its manifest
 * as a string. `data` counts until its document has another kind, because kubectl prints `data` before `kind`.
 */
export function holdsSecret(text: string): boolean {
  return SECRET.test(text) || text.split(/^---/m).some((part) => DATA_KEY.test(part) && !OTHER_KIND.test(part));
}
