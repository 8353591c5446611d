import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { test } from 'node:test';
import { Script } from 'node:vm';

test("no two of the page's scripts declare the same name", () => {
  const folder = 'report/page/script';
  const joined = readdirSync(folder)
    .map((file) => readFileSync(`${folder}/${file}`, 'utf8'))
    .join('\n');
  // At the top of a script the later function silently wins. In a strict block it is an error.
  assert.doesNotThrow(() => new Script(`'use strict'; {${joined}}`));
});
