/** Origins as people write them, and as the form takes them back. */
export function sitesOf({ origins }: { origins: string[] }): string {
  return origins.map((origin) => origin.replace(/^https:\/\//, "")).join(", ");
}
