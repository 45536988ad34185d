// As in Argo, a tag that cannot be resolved stays in the text and the step runs. Its node names the tag.
import { LanguageError } from '@/lib/language/errors';
import type { Scope } from '@/lib/language/scope';
import { isAttemptVariable, referencedNames, type SubstituteOptions, tagsOf } from '@/lib/language/tags';
import type { RunNode } from '@/lib/model/node';

const MAX_NOTES = 10;
const MAX_NOTE_LENGTH = 400;

/** Collects the tags that were left as text while one node was filled in. */
export class UnfilledTags {
  private readonly notes: Set<string>;

  constructor(earlier: RunNode['unfilled'] = []) {
    this.notes = new Set(earlier);
  }

  readonly onUnfilled: NonNullable<SubstituteOptions['onUnfilled']> = (tag, error) => {
    const note = tag.startsWith('{{=')
      ? `${tag} was left as text: ${error.message}`
      : `${tag} has no value here, so it was left as text`;
    if (this.notes.size < MAX_NOTES) this.notes.add(note.slice(0, MAX_NOTE_LENGTH));
  };

  get list(): RunNode['unfilled'] {
    return this.notes.size > 0 ? [...this.notes] : undefined;
  }
}

/** Argo starts no step or task that needs a result of another which is not there. */
export function requireResults(tag: string, error: LanguageError): void {
  if (referencedNames(tag).some((name) => /^(?:steps|tasks)\b(?!\.name$)/.test(name))) throw error;
}

/** A variable that only the called template, or an attempt of it, can have. */
function belongsToCallee(name: string): boolean {
  return isAttemptVariable(name) || /^(?:(?:pod|node|steps|tasks)\.name)$/.test(name);
}

export function isForCallee(tag: string): boolean {
  return referencedNames(tag).some(belongsToCallee);
}

/** Put beneath a caller's variables, it keeps `retries ?? 0` from taking its fallback before the callee has seen it. */
export const LEFT_TO_CALLEE: Scope = {
  value(name) {
    if (belongsToCallee(name)) throw new LanguageError(`${name} is not known yet`);
    return undefined;
  },
  names: () => [],
};

const calleeTags = new WeakMap<object, ReadonlySet<string>>();

/** The tags for a callee that the author wrote in this part of a manifest. */
export function calleeTagsIn(part: object): ReadonlySet<string> {
  let tags = calleeTags.get(part);
  if (!tags) {
    const found = new Set<string>();
    JSON.stringify(part, (_, value: unknown) => {
      if (typeof value === 'string') for (const { source } of tagsOf(value)) if (isForCallee(source)) found.add(source);
      return value;
    });
    calleeTags.set(part, (tags = found));
  }
  return tags;
}
