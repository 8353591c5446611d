import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { HOSTILE, VICTIM, kernel, produce, scenario, write } from './program.js';
import { FIRST_COLOUR, assertShows, pixelsOf, rowsOf, visit } from './reading.js';

const service = { ...VICTIM, name: HOSTILE, slo: { p99: '8ms' }, request: [kernel('answer', '1ms')] };
const alone = scenario('alone', [service]);

test('a sizing shows its answer, its curve and its modes', () => {
  const { file, json } = produce('sized', 'size', alone, '--compare', '--seeds', '2');
  return visit(file, async (page) => {
    assert.equal(await page.innerText('h1'), json.comparison.text);
    assert.ok((await page.innerText('#your-mode h3')).endsWith(json.text));
    assert.match(await page.innerText('#answer .source'), /^Simulated/);
    assertShows(await page.innerText('.tile .value'), json.max_replicas);
    const [curve, modes] = [await rowsOf(page, 'Sizing curve'), await rowsOf(page, 'Sharing modes')];
    assert.ok(json.curve.length > 2 && json.comparison.modes.length > 2);
    json.curve.forEach((point, at) => {
      assertShows(curve[at].name, point.replicas);
      assertShows(curve[at].p99, point.tenants[0].latency_us.p99);
      assertShows(curve[at].memory, point.memory_bytes);
      assert.equal(curve[at].Outcome.startsWith('fits'), point.fits);
    });
    json.comparison.modes
      .toSorted((one, other) => other.max_replicas - one.max_replicas)
      .forEach((mode, at) => {
        assertShows(modes[at].replicas, mode.max_replicas);
        assert.equal(modes[at].Model.startsWith('not checked'), !mode.checked_on_hardware);
      });
    assert.ok((await pixelsOf(page, '#sizing-curve', FIRST_COLOUR)) > 100);
    assert.equal(await page.locator('img').count(), 0);
  });
});

test('a sizing of the rate, and one where nothing fits', async () => {
  const byRate = produce('rate', 'size', alone, '--find', 'rate', '--seeds', '2');
  await visit(byRate.file, async (page) =>
    assertShows(await page.innerText('.tile .value'), byRate.json.max_rate_rps),
  );
  const none = produce('none', 'size', scenario('tight', [{ ...service, slo: { p99: '10us' } }]));
  await visit(none.file, async (page) => assert.equal(await page.innerText('.tile .value'), '0'));
});

test('a plan shows who goes where, and who cannot', () => {
  const serviceOf = (name, more) => ({
    name,
    replicas: 2,
    memory: '30GiB',
    slo: { p99: '50ms' },
    arrivals: { poisson: '20/s' },
    request: service.request,
    ...more,
  });
  const services = [serviceOf(HOSTILE), serviceOf('=1+1'), serviceOf('hopeless', { slo: { p99: '10us' } })];
  const { file, json } = produce(
    'planned',
    'plan',
    write('fleet.yaml', { version: 1, gpus: [{ gpu: 'h100' }], services }),
  );
  return visit(file, async (page) => {
    assert.equal(await page.innerText('h1'), json.text);
    assertShows(await page.innerText('.tile .value'), json.gpus);
    assert.equal(json.placement.length, 2);
    for (const [at, node] of json.placement.entries()) {
      const card = page.locator('.node').nth(at);
      assert.deepEqual(
        await card.locator('.residents li').allTextContents(),
        node.tenants.map(({ name, replicas }) => `${name} × ${replicas}`),
      );
      assertShows(await card.locator('.gauge').first().innerText(), node.worst_gpu.memory_bytes);
    }
    assert.match((await rowsOf(page, 'Services'))[2]['On nodes'], /^not placed/);
    assert.equal(await page.locator('img').count(), 0);
  });
});

test('the kept uPlot is the release that package.json names', () => {
  for (const name of ['dist/uPlot.iife.min.js', 'dist/uPlot.min.css', 'LICENSE']) {
    assert.ok(
      readFileSync(`node_modules/uplot/${name}`).equals(
        readFileSync(`third_party/uplot/${name.replace('dist/', '')}`),
      ),
      name,
    );
  }
});

test("a plan and a sizing show each LLM server's share of the memory", async () => {
  const chat = {
    name: 'chat',
    llm: { model: resolve('tests/fixtures/h100/llm/config.json') },
    arrivals: { poisson: '1/s' },
    tokens: { input: 200, output: 8 },
  };
  const fleet = write('llm-fleet.yaml', { version: 1, gpus: ['h100'], services: [chat] });
  for (const { file, json } of [
    produce('llm-planned', 'plan', fleet),
    produce('llm-sized', 'size', scenario('llm-alone', [chat]), '--seeds', '2'),
  ]) {
    await visit(file, async (page) => {
      const [row] = await rowsOf(page, 'LLM servers');
      const { llm } = json.placement[0].tenants[0];
      assertShows(row['memory share'], llm.gpu_memory_utilization);
      assertShows(row['KV tokens'], llm.kv_cache_tokens);
    });
  }
});
