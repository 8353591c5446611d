// What a run's page offers to check its answer by.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { painted } from './browser.js';
import { LONG_NAME, assertHolds, assertReadsEverywhere, textOnScreen } from './everywhere.js';
import { CHAT, NEIGHBOUR, VICTIM, kernel, produce, read, scenario } from './program.js';
import { FIRST_COLOUR, assertShows, figureIn, pixelsOf, rowsOf, visit } from './reading.js';

const CHOSEN_IN_THE_DARK = [0xff, 0x7a, 0xb8];
const run = (name, tenants, more) => produce(name, 'simulate', scenario(name, tenants, more), '--no-what-if');

async function pick(page, place = 0) {
  await page.locator('.choices button').nth(place).click();
  await painted(page);
}

/** A tenant's latency chart, as it is handed to `lineChart`, with percentiles for places. */
function latencyChartOf(page, index) {
  return page.evaluate(`{
    const draw = lineChart;
    let chart;
    lineChart = (given) => draw((chart = given));
    latencyChart(embeddedJson('document-data').tenants[${index}], 0);
    lineChart = draw;
    const named = (place) => chart.x.format(place);
    ({ points: chart.x.values.map((place, at) => [named(place), chart.lines[0].values[at]]),
       limits: chart.limits.map(({ x, y }) => [named(x), y]), beyond: chart.beyond && named(chart.beyond.from) });
  }`);
}

test('in a run too long to keep, each of the slowest requests has its timeline', () => {
  const steps = Array.from({ length: 50 }, () => [kernel('step', '10us'), { cpu: '30us' }]).flat();
  const api = { ...VICTIM, replicas: 4, arrivals: { poisson: '100/s' }, request: steps };
  const { file, json } = run('long', [api], { duration: '150s', sharing: 'mps' });
  const { cut_at_us: cut } = JSON.parse(read('long', 'report-data.json')).tables.slices;
  const slowest = json.tenants[0].slowest_requests;
  assert.ok(slowest.filter((slow) => slow.due_us > cut).length >= 3, `cut at ${cut}`);
  return assertReadsEverywhere(file, {
    onPaper: ['and around each of the slowest requests'],
    atEachWidth: async (page, { width }) => {
      for (const place of width > 1000 ? slowest.keys() : [0]) {
        await pick(page, place);
        assert.doesNotMatch(await page.innerText('#chosen'), /the page keeps/i);
        assert.equal((await rowsOf(page, 'What ran meanwhile')).length, 1);
        assert.ok((await pixelsOf(page, '#timeline', CHOSEN_IN_THE_DARK)) > 40);
      }
    },
  });
});

test('among 30 replicas, a request is marked in a lane that bears its number', () => {
  const api = { ...VICTIM, name: LONG_NAME, replicas: 30, memory: '1GiB', arrivals: { poisson: '60/s' } };
  const { file, json } = run('thirty', [api, NEIGHBOUR]);
  const [slow] = json.tenants[0].slowest_requests;
  const events = JSON.parse(read('thirty', 'trace.json')).traceEvents;
  const label = `${LONG_NAME}[${slow.replica}]`;
  const { pid } = events.find((event) => event.name === 'process_name' && event.args.name === label);
  const overlap = ({ ts, dur }, from) => Math.max(0, Math.min(ts + dur, slow.end_us) - Math.max(ts, from));
  const slices = events.filter((event) => event.cat === 'slice');
  const own = slices.filter((slice) => slice.pid === pid && overlap(slice, slow.start_us) > 0);
  return assertReadsEverywhere(file, {
    onPaper: [`[${slow.replica}]`, 'Ran meanwhile'],
    atEachWidth: async (page, { width }) => {
      if (width > 1000) assert.equal(await pixelsOf(page, '#timeline', CHOSEN_IN_THE_DARK), 0);
      await pick(page);
      assert.equal(await page.innerText('.lane[aria-current=true] .number'), `[${slow.replica}]`);
      assertHolds(await textOnScreen(page), [`[${slow.replica}] and the others`], 'The screen');
      // Two sides, a top and a bottom for each of its own slices, and for no other.
      const marked = await pixelsOf(page, '#timeline', CHOSEN_IN_THE_DARK);
      assert.ok(marked >= 40 && marked < own.length * 200, `${marked} pixels for ${own.length} slices`);
      const rivals = await rowsOf(page, 'What ran meanwhile');
      assert.deepEqual(rivals.map(({ name }) => name.split(' ')[0]).sort(), ['neighbour', LONG_NAME]);
      const others = slices
        .filter((slice) => slice.pid !== pid)
        .reduce((us, slice) => us + overlap(slice, slow.due_us), 0);
      const shown = rivals.reduce((us, { Time }) => us + figureIn(Time).value, 0);
      assert.ok(Math.abs(shown / others - 1) < 0.01, `${shown} of ${others}`);
    },
  });
});

test('among 40 tenants, picking scrolls to the lane, and the unnamed are "other tenants"', () => {
  const tenants = Array.from({ length: 40 }, (_, at) => ({
    name: `t${at}`,
    memory: '1MiB',
    request: [kernel('work', '3ms')],
    ...(at === 39 && { slo: { p50: '10ms' } }),
  }));
  const { file, json } = run('forty', tenants, { duration: '500ms' });
  assert.equal(json.tenants[39].slowest_requests[0].caused_by.at(-1).tenant, null);
  return assertReadsEverywhere(file, {
    first: ['Cause: waiting for several others'],
    atEachWidth: async (page) => {
      await pick(page);
      assert.match(await textOnScreen(page), /t38 t39 switches/);
      assert.match(await page.innerText('#chosen'), /waiting for other tenants/);
      assert.doesNotMatch(await page.textContent('main'), /null/);
    },
  });
});

test('with under 100 requests, the chart holds the p99 against the slowest', () => {
  const few = { ...VICTIM, arrivals: { poisson: '70/s' } };
  const { file, json } = run('few', [few, { ...few, name: 'once', requests: 1 }, NEIGHBOUR]);
  return assertReadsEverywhere(file, {
    onPaper: ['With under 100 requests, the p99 is the slowest request.'],
    atEachWidth: async (page) => {
      for (const index of [0, 1]) {
        const { points, limits } = await latencyChartOf(page, index);
        assert.deepEqual(
          [points.at(-1), limits],
          [['max', json.tenants[index].latency_us.p99], [['max', 3000]]],
        );
      }
      assert.ok((await pixelsOf(page, '#latency', FIRST_COLOUR)) > 100);
    },
  });
});

test('unfinished requests have their part of the chart', () => {
  const flooded = { ...VICTIM, arrivals: { every: '1ms' }, slo: { p99: '10s' }, request: [{ cpu: '2ms' }] };
  const stuck = { ...VICTIM, name: 'stuck', request: [{ cpu: '10s' }] };
  const { file, json } = run('unfinished', [flooded, stuck], { drain: '0s' });
  const { requests, unfinished } = json.tenants[0];
  return assertReadsEverywhere(file, {
    first: [
      `because ${unfinished} of ${requests + unfinished} requests never finished`,
      'stuck: no request finished',
    ],
    onPaper: [`${unfinished} never finished, and count as infinitely late`, 'None of them finished.'],
    atEachWidth: async (page) => {
      const { points, beyond } = await latencyChartOf(page, 0);
      assert.ok(Math.abs(beyond.slice(1) - 50) < 1, beyond);
      assert.deepEqual(points.slice(-2), [
        [beyond, json.tenants[0].latency_us.max],
        ['max', null],
      ]);
    },
  });
});

test('a throughput SLO is drawn', () => {
  const { file, json } = run('throughput', [
    { ...NEIGHBOUR, name: 'batch', replicas: 1, slo: { throughput: '40/s' } },
    NEIGHBOUR,
  ]);
  return assertReadsEverywhere(file, {
    first: [/throughput is [\d.]+\/s, below the 40\/s that it needs\. Cause: neighbour/],
    onPaper: ['The line is the SLO: at least 40/s.'],
    atEachWidth: async (page) => {
      const [bar, line] = await Promise.all(
        ['.bar .swatch', '.limit'].map((part) => page.locator(`#throughput ${part}`).boundingBox()),
      );
      assert.ok(Math.abs(bar.width / (line.x - bar.x) - json.tenants[0].throughput_rps / 40) < 0.01);
    },
  });
});

test("a bound on an LLM server's tokens has its own cause, and is not drawn across whole requests", async () => {
  const chat = { ...CHAT, slo: { itl: { p99: '20ms' } } };
  const { file, json } = run('llm', [chat, NEIGHBOUR], { duration: '3s' });
  await assertReadsEverywhere(file, {
    first: [/itl\.p99 is .* Cause: neighbour/],
    onPaper: ['KV cache in use'],
  });
  await visit(file, async (page) => {
    assert.deepEqual((await latencyChartOf(page, 0)).limits, []);
    const [steps] = await rowsOf(page, 'Causes: The slowest 1% of steps between tokens');
    assertShows(steps.mean, json.tenants[0].blame.longest_gaps.latency_us);
  });
});
