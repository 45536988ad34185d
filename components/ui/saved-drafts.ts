import { holdsSecret } from '@/lib/views/holds-secret';
import { removeSaved, useSaved } from './use-saved';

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
  return useSaved<Value>(name, isSensitive);
}

export function removeDrafts(): void {
  removeSaved((name) => DRAFT_NAME.test(name));
}

/** Earlier releases stored them. */
export function removeSecretDrafts(): void {
  removeSaved((name, json) => DRAFT_NAME.test(name) && isSensitive(JSON.parse(json)));
}
