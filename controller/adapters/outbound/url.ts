/** For messages: without the credentials and the query, which may be secret. */
export function redactUrl(url: string): string {
  return url.replace(/[?#].*/s, '').replace(/\/\/[^/]*@/, '//');
}
