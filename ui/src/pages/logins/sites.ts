/** An origin as people write it, and as the form takes it back. */
export function siteOf(origin: string): string {
  return origin.replace(/^https:\/\//, "");
}
