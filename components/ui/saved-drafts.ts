import { holdsSecret } from '@/lib/views/holds-secret';
import { removeFromLocalStorage, useLocalStorage } from './use-local-storage';

/** A new manifest is a text. An edit of a stored one also has the text that it began from. */
type SavedDraft = string | { readonly from: string; readonly text: string };

const DRAFT_NAME = /^(draft|edit):/;

function isSensitive(draft: SavedDraft): boolean {
  return (typeof draft === 'string' ? [draft] : [draft.from, draft.text]).some(holdsSecret);
}

/** Survives a reload, unless it holds a Secret. */
export function useSavedDraft<Value extends SavedDraft>(
  name: `${'draft' | 'edit'}:${string}`,
): [Value | undefined, (draft: Value | undefined) => void] {
  return useLocalStorage<Value>(name, isSensitive);
}

export function removeDrafts(): void {
  removeFromLocalStorage((name) => DRAFT_NAME.test(name));
}

/** Earlier releases stored them. */
export function removeSecretDrafts(): void {
  removeFromLocalStorage((name, json) => DRAFT_NAME.test(name) && isSensitive(JSON.parse(json)));
}
