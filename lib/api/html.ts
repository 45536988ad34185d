/** For HTML that is not React's: signing in, the files of an artifact, and the manual. */
export function escapeHtml(text: string): string {
  return text.replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}
