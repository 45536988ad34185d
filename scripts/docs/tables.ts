/** Markdown, by the name of the place that it fills. */
export type Tables = Readonly<Record<string, string>>;

const PLACE = /^<!-- generated: (.+) -->\n[\s\S]*?^<!-- end -->$/gm;

export function code(text: string): string {
  return `\`${text}\``;
}

export function table(header: readonly string[], rows: readonly (readonly string[])[]): string {
  const line = (cells: readonly string[]): string =>
    `| ${cells.map((cell) => cell.replaceAll('|', '\\|')).join(' | ')} |`;
  return [line(header), `|${'---|'.repeat(header.length)}`, ...rows.map(line)].join('\n');
}

/** Every table needs a place in the page and every place a table, so that nothing new is left out unnoticed. */
export function fillTables(page: string, tables: Tables, file: string): string {
  const unplaced = new Set(Object.keys(tables));
  const filled = page.replace(PLACE, (_, name: string) => {
    if (!unplaced.delete(name)) throw new Error(`${file} has a place for "${name}", which the source does not have`);
    return `<!-- generated: ${name} -->\n${tables[name]}\n\n<!-- end -->`;
  });
  const [missing] = unplaced;
  if (missing) throw new Error(`${file} needs the lines <!-- generated: ${missing} --> and <!-- end -->`);
  return filled;
}
