// Plain scalars as kubectl reads them: YAML 1.1's booleans and octals, but dates and `12:30` stay text.

import { FAILSAFE_SCHEMA, type LoadOptions, Type } from 'js-yaml';
import type { ExactNumber } from '../../model/json';
import { parseNumber } from '../../model/json-text';

const TRUE = /^(?:y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(?:n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const INT = /^[-+]?(?:0[xX][\da-fA-F]{1,16}|0[bB][01]{1,64}|0[oO]?[0-7]{1,22}|0|[1-9]\d{0,300})$/;
const FLOAT = /^[-+]?(?:\.\d+|\d+(?:\.\d*)?)(?:[eE][-+]?\d+)?$/;

function digitsOf(text: string): string {
  return /^[-+\d.]/.test(text) ? text.replaceAll('_', '') : '';
}

function integer(text: string): number | ExactNumber {
  if (/^[1-9]\d{0,14}$/.test(text)) return Number(text);
  const unsigned = digitsOf(text).replace(/^[-+]/, '');
  const size = BigInt(unsigned.replace(/^0(?=\d)/, '0o'));
  return parseNumber(String(text.startsWith('-') ? -size : size));
}

/** YAML allows `+1.`, `.5` and `09`, which JSON does not. */
function float(text: string): number | ExactNumber {
  return parseNumber(
    digitsOf(text).replace(
      /^(?:\+|(-))?0*(\d*)(?:(\.\d+)|\.)?/,
      (_, sign = '', whole, fraction = '') => sign + (whole || 0) + fraction,
    ),
  );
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
    scalar('float', (text) => FLOAT.test(digitsOf(text)) && Number.isFinite(Number(digitsOf(text))), float),
    scalar('merge', (text) => text === '<<', String),
  ],
  explicit: [scalar('timestamp', () => true, String)],
});

/** For all YAML that a user writes, inside a manifest too. `json` lets a repeated key pass. */
export const AS_KUBECTL: LoadOptions = { schema: SCHEMA, json: true };
