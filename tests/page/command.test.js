import assert from 'node:assert/strict';
import { cpSync, existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { NEIGHBOUR, VICTIM, cotenant, produce, read, scenario, scratch, write } from './program.js';
import { assertShows, rowsOf, visit } from './reading.js';

const noisy = scenario('noisy', [VICTIM, NEIGHBOUR], { duration: '200ms' });
const { json } = produce('noisy', 'simulate', noisy);
const copyOf = (name) => cpSync(join(scratch, 'noisy'), join(scratch, name), { recursive: true });

test('`report` makes the page that --out made, byte for byte', () => {
  copyOf('again');
  rmSync(join(scratch, 'again/report.html'));
  for (const [words, page] of [
    [['again'], 'again/report.html'],
    [['noisy/summary.json', '--out', 'a.html'], 'a.html'],
    [['noisy', '--out', 'new/folder'], 'new/folder/report.html'],
  ]) {
    const { status, stdout, stderr } = cotenant('report', ...words);
    assert.deepEqual([status, stdout, stderr], [0, `${page}\n`, '']);
    assert.ok(read(page) === read('noisy/report.html'));
  }
});

test('the summary alone gives a page with every figure', () => {
  const { status, stderr } = cotenant(
    'report',
    write('saved.json', `\ufeff${read('noisy/summary.json').replaceAll('\n', '\r\n')}`),
  );
  assert.equal(status, 0);
  assert.match(stderr, /the page has no timeline/);
  return visit(join(scratch, 'saved.html'), async (page) => {
    assert.match(await page.innerText('#timeline'), /has no timeline/);
    assertShows((await rowsOf(page, 'Tenants'))[0].p99, json.tenants[0].latency_us.p99);
    await page.locator('.choices button').first().click();
    assert.match(await page.innerText('#chosen'), /waiting for neighbour/);
  });
});

test("another result's timeline, or one cut short, is left out with a warning", () => {
  produce('other', 'simulate', noisy, '--seed', '2');
  copyOf('mixed');
  for (const [content, cause] of [
    [read('other/report-data.json'), /not written with this result/],
    [read('noisy/report-data.json').slice(0, 900), /cut short/],
  ]) {
    write('mixed/report-data.json', content);
    const { status, stderr } = cotenant('report', 'mixed');
    assert.equal(status, 0);
    assert.match(stderr, cause);
    assert.ok(!read('mixed/report.html').includes('id="timeline-data"'));
  }
});

test('a damaged timeline leaves the rest of the page', () => {
  copyOf('damaged');
  const timeline = JSON.parse(read('noisy/report-data.json'));
  timeline.tables.slices.rows = 1e12;
  write('damaged/report-data.json', timeline);
  assert.equal(cotenant('report', 'damaged').status, 0);
  return visit(join(scratch, 'damaged/report.html'), async (page) =>
    assert.match(await page.innerText('#timeline'), /timeline is damaged/),
  );
});

test('what is not a result is refused, and no file of another is replaced', () => {
  const refusals = [
    [['nowhere'], /cannot read/],
    [[noisy], /not a result/],
    [['noisy/report-data.json'], /kind: is `page-timeline`/],
    [[write('newer.json', { ...json, version: 2 })], /version/],
    [[write('holed.json', { ...json, tenants: 3 })], /tenants/],
    [['noisy', '--out', write('mine.html', '<p>mine')], /would be lost/],
  ];
  for (const [words, message] of refusals) {
    const { status, stderr } = cotenant('report', ...words);
    assert.equal(status, 2, words.join(' '));
    assert.match(stderr, message);
  }
  assert.equal(read('mine.html'), '<p>mine');
  assert.ok(!existsSync(join(scratch, 'holed.html')));
});

test('recording blocks for the page changes no figure', () => {
  assert.ok(JSON.parse(read('noisy/report-data.json')).tables.blocks.rows > 0);
  assert.deepEqual(JSON.parse(cotenant('simulate', noisy, '--json').stdout), json);
});

test('past the last slice that was kept, the page does not claim that nothing ran', () => {
  copyOf('cut');
  const timeline = JSON.parse(read('noisy/report-data.json'));
  timeline.tables.slices.cut_at_us = 1000;
  write('cut/report-data.json', timeline);
  assert.equal(cotenant('report', 'cut').status, 0);
  return visit(join(scratch, 'cut/report.html'), async (page) => {
    assert.match(await page.innerText('#timeline .notes'), /slices up to 1 ms into the run/);
    await page.locator('.choices button').first().click();
    assert.match(await page.innerText('#chosen'), /lies past the part of the timeline/);
  });
});

test("--out replaces its own timeline, and not another's file of that name", () => {
  copyOf('twice');
  produce('twice', 'simulate', noisy, '--seed', '2');
  assert.notEqual(read('twice/report-data.json'), read('noisy/report-data.json'));
  write('twice/report-data.json', '{"mine": true}');
  assert.equal(cotenant('simulate', noisy, '--out', 'twice').status, 2);
  assert.equal(read('twice/report-data.json'), '{"mine": true}');
});
