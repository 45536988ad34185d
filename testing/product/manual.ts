// Does what a page of the manual tells its reader to do, block by block:
//
// - A block whose first line is a comment with a file's name is saved as that file, or if it is a `diff`, edits it.
// - An `sh` block is run and must succeed. One that ends in "# keeps running" stays, as in a terminal of its own.
// - A `text` block holds lines that were printed, in that order.
import { readFileSync, writeFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { marked, type Tokens } from 'marked';
import { expect, onTestFinished } from 'vitest';
import { freePort } from '../server';
import { HEADWAY, Program } from './cli';
import { Client, type ServedWorkflow } from './client';
import { scratch } from './scratch';
import { until } from './until';

/** The ports that the pages name. Free ones stand in for them, and nothing else is changed. */
const SERVER_PORT = '2746';
const RECEIVER_PORT = '9099';
const FILE_NAME = /^(?:#|\/\/) ([\w-]+\.\w+)\n/;

/** Durations and generated names differ from run to run. */
function steady(text: string): string {
  return text
    .replace(/\b\d[\d.]* ?(ms|s|m)\b( \d+s\b)?/g, 'TIME')
    .replace(/-[a-z0-9]{5}\b/g, '-NAME')
    .replace(/ +/g, ' ');
}

function hasLines(printed: string, lines: string): boolean {
  let rest = steady(printed);
  return steady(lines)
    .split('\n')
    .every((line) => {
      const at = rest.indexOf(line.trim());
      rest = rest.slice(at + line.trim().length);
      return at >= 0;
    });
}

/** The code under `heading`, or of the whole page. */
function blocksOf(markdown: string, heading?: string): Tokens.Code[] {
  const text = heading ? (markdown.split(`\n## ${heading}\n`)[1]?.split('\n## ')[0] ?? '') : markdown;
  return marked.lexer(text).filter((token): token is Tokens.Code => token.type === 'code');
}

export class Reader {
  readonly folder = scratch();
  private readonly bin = scratch();
  /** By their first two words, since starting a program again means stopping it first. */
  private readonly running = new Map<string, Program>();
  private lastPrinted = (): string => '';

  private constructor(
    private readonly ports: { server: string; receiver: string },
    private readonly path: string,
  ) {
    const command = `[ "$1" != serve ] || set -- "$@" --port ${ports.server}\nexec "${process.execPath}" "${HEADWAY}" "$@"`;
    writeFileSync(join(this.bin, 'headway'), `#!/bin/sh\n${command}\n`, { mode: 0o755 });
    onTestFinished(async () => {
      for (const name of this.running.keys()) await this.stop(name);
    });
  }

  static async start(path = process.env.PATH ?? ''): Promise<Reader> {
    return new Reader({ server: String(await freePort()), receiver: String(await freePort()) }, path);
  }

  get api(): Client {
    const token = readFileSync(join(this.folder, '.headway', 'token'), 'utf8').trim();
    return new Client(`http://127.0.0.1:${this.ports.server}`, token);
  }

  async follow(page: string, heading?: string): Promise<void> {
    const markdown = readFileSync(page, 'utf8')
      .replaceAll(SERVER_PORT, this.ports.server)
      .replaceAll(RECEIVER_PORT, this.ports.receiver);
    const blocks = blocksOf(markdown, heading);
    expect(blocks).not.toEqual([]);
    for (const { lang, text } of blocks) {
      const name = FILE_NAME.exec(text)?.[1];
      if (lang === 'sh') await this.type(text);
      else if (lang === 'text') await this.see(text);
      else if (name && lang === 'diff') this.edit(name, text);
      else if (name) writeFileSync(join(this.folder, name), `${text}\n`);
      else throw new Error(`${page} has a block that a reader could not use:\n${text}`);
    }
  }

  async type(commands: string): Promise<void> {
    const stays = commands.endsWith('# keeps running');
    const name = commands.split(/\s+/, 2).join(' ');
    if (stays) await this.stop(name);
    const env = {
      PATH: this.bin + delimiter + this.path,
      HEADWAY_SERVER: `http://127.0.0.1:${this.ports.server}`,
      XDG_STATE_HOME: this.bin,
    };
    const program = new Program('bash', ['-ec', stays ? `exec ${commands}` : commands], { cwd: this.folder, env });
    if (stays) {
      this.running.set(name, program);
      await program.printed(/http:/);
      return;
    }
    const { code, stdout, stderr } = await program.exit;
    expect(code, `${commands}\n${stdout}${stderr}`).toBe(0);
    this.lastPrinted = () => stdout + stderr + [...this.running.values()].map((each) => each.stdout).join('');
    if (this.running.has('headway serve')) await until('the runs to end', () => this.isQuiet());
  }

  async stop(name: string): Promise<void> {
    const program = this.running.get(name);
    this.running.delete(name);
    program?.child.kill('SIGINT');
    await program?.exit;
  }

  private async isQuiet(): Promise<boolean> {
    const { items } = await this.api.call<{ items: ServedWorkflow[] }>('GET', '/api/v1/workflows/default');
    return items.every(({ status }) => /Succeeded|Failed/.test(status?.phase ?? ''));
  }

  private async see(lines: string): Promise<void> {
    await until('the lines', () => hasLines(this.lastPrinted(), lines)).catch(() => {
      expect(this.lastPrinted()).toBe(lines);
    });
  }

  private edit(name: string, diff: string): void {
    const side = (sign: string): string =>
      diff
        .split('\n')
        .filter((line) => line.startsWith(sign))
        .map((line) => line.slice(1))
        .join('\n');
    const before = readFileSync(join(this.folder, name), 'utf8');
    expect(before).toContain(side('-'));
    writeFileSync(
      join(this.folder, name),
      before.replace(side('-'), () => side('+')),
    );
  }
}
