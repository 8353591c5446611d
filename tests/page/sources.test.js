// Reports of runs that did not come from `simulate`.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { test } from 'node:test';
import { assertReadsEverywhere } from './everywhere.js';
import { NEIGHBOUR, VICTIM, produce, recordingPage, scenario, scratch } from './program.js';
import { figureIn, rowsOf, visit } from './reading.js';

test('a run on an H100 is shown as measured, with the busy tenant in the place of a slow request', () => {
  const [recording, file] = ['tests/recordings/victim-beside-two', join(scratch, 'h100.html')];
  execFileSync(recordingPage, [`${recording}.yaml`, `${recording}.jsonl`, file]);
  const atEachWidth = async (page) => {
    assert.deepEqual(new Set(await page.locator('.source').allInnerTexts()), new Set(['Measured']));
    assert.match(await page.innerText('.facts'), /H100/);
    await page.locator('.choices button').first().click();
    const rivals = await rowsOf(page, 'What ran meanwhile');
    assert.deepEqual(rivals.map(({ name }) => name).sort(), ['busy 2 replicas']);
    const taken = rivals.reduce((sum, { Time }) => sum + figureIn(Time).value, 0);
    const latency = figureIn(await page.locator('.choices button').first().innerText()).value;
    assert.ok(taken > 0.75 * latency && taken < latency, `${taken} of ${latency}`);
    assert.match((await rowsOf(page, 'Causes: The slowest 1%'))[0]['Caused by'], /^busy [89]\d%/);
  };
  return assertReadsEverywhere(file, {
    first: [
      'Measured',
      'busy delays victim (96%',
      'H100',
      /Sharing: time-slicing\. Replicas took turns in slices of 2\.\d+ ms/,
    ],
    onPaper: ['busy[0]', 'busy[1]', 'Ran meanwhile', 'All at once'],
    atEachWidth,
  });
});

test('a run on the virtual device is shown as simulated, with its blocks only when asked', async () => {
  const run = [
    'run',
    scenario('virtual', [VICTIM, NEIGHBOUR], { duration: '200ms' }),
    '--device',
    'virtual',
    '--no-what-if',
  ];
  for (const [views, ...more] of [[0], [1, '--trace-blocks']]) {
    await visit(produce(`virtual-${views}`, ...run, ...more).file, async (page) => {
      assert.match(await page.innerText('.facts'), /^Simulated.*as a virtual device/s);
      assert.equal(await page.locator('#blocks-on-sms').count(), views);
    });
  }
});
