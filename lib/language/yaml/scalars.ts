// Plain scalars as kubectl reads them: YAML 1.1's booleans and octals, but dates and `12:30` stay text.
import { FAILSAFE_SCHEMA, type LoadOptions, Type } from 'js-yaml';

const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const INT = /^[-+]?(?:0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0[oO]?[0-7]{1,22}|0|[1-9]\d{0,300})$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

function digitsOf(text: string): string {
  return /^[-+\d.]/.test(text) ? text.replaceAll('_', '') : '';
}

/** An integer too large for a float keeps its digits, as text, so that an id is never rounded. */
function integer(text: string): number | string {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  const unsigned = digitsOf(text).replace(/^[-+]/, '');
  const size = BigInt(unsigned.replace(/^0(?=\d)/, '0o'));
  const value = text.startsWith('-') ? -size : size;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

function scalar(name: string, resolve: (text: string) => boolean, construct: (text: string) => unknown): Type {
  return new Type(`tag:yaml.org,2002:${name}`, {
    kind: 'scalar',
    resolve: (text: string | null) => resolve(text ?? ''),
    construct,
  });
}

const SCHEMA = FAILSAFE_SCHEMA.extend({
  implicit: [
    scalar(
      'null',
      (text) => /^(?:|~|null|Null|NULL)$/.test(text),
      () => null,
    ),
    scalar(
      'bool',
      (text) => TRUE.test(text) || FALSE.test(text),
      (text) => TRUE.test(text),
    ),
    scalar('int', (text) => INT.test(digitsOf(text)), integer),
    scalar(
      'float',
      (text) => FLOAT.test(digitsOf(text)) && Number.isFinite(Number(digitsOf(text))),
      (text) => Number(digitsOf(text)),
    ),
    scalar('merge', (text) => text === '<<', String),
  ],
  explicit: [scalar('timestamp', () => true, String)],
});

/** For all YAML that a user writes, inside a manifest too. `json` lets a repeated key pass. */
export const AS_KUBECTL: LoadOptions = { schema: SCHEMA, json: true };
