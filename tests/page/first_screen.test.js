// The first screen of a run, and of a comparison of two, holds the decision.
import assert from 'node:assert/strict';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { LONG_NAME, assertHolds, assertReadsEverywhere } from './everywhere.js';
import { NEIGHBOUR, VICTIM, cotenant, kernel, produce, scenario, scratch, write } from './program.js';
import { assertShows, rowsOf } from './reading.js';

const run = (name, tenants, more) => produce(name, 'simulate', scenario(name, tenants, more), '--no-what-if');
const wordsOf = ({ problems }) =>
  problems.map(({ tenant, text, cause }) => `${tenant}: ${text} ${cause ?? ''}`);

/** The terminal has them before its first table. */
function assertTerminalOpensWith(wanted, ...words) {
  assertHolds(cotenant(...words).stdout.split(/^ {2}\S.* {2,}\S.*$/m)[0], wanted, 'The top of the terminal');
}

test('a tenant that a neighbour starves names that neighbour, not its own queue', () => {
  const starved = resolve('tests/fixtures/faults/answers/starved-by-training.yaml');
  const { file, json } = produce('starved', 'simulate', starved);
  const first = [
    'The main cause is training.',
    /p99 is 12\.\d s, 2\d\d times the limit of 50 ms/,
    'Cause: training',
  ];
  assertTerminalOpensWith(first, 'simulate', starved);
  return assertReadsEverywhere(file, {
    first: [...first, 'With training on another GPU'],
    onPaper: ['Where the time was spent', 'own GPU work'],
    atEachWidth: async (page) => {
      const [api] = await rowsOf(page, 'Causes: The slowest 1%');
      assert.equal(api['Caused by'], 'training 100%');
      await page.locator('.choices button').first().click();
      const [cause] = await rowsOf(page, 'Caused by');
      assert.equal(cause.name, 'training');
      assertShows(cause.Time, json.tenants[0].slowest_requests[0].caused_by[0].us);
    },
  });
});

test('among twelve tenants, each miss comes first, with its size and its own cause', () => {
  const calm = Array.from({ length: 9 }, (_, at) => ({
    ...VICTIM,
    name: `calm-${at}`,
    arrivals: { poisson: '20/s' },
    slo: { p99: '1s' },
  }));
  const heavy = { ...VICTIM, name: 'heavy', slo: { p95: '1ms' }, request: [{ cpu: '5ms' }] };
  const { file, json } = run('twelve', [...calm, NEIGHBOUR, { ...VICTIM, name: LONG_NAME }, heavy]);
  assert.deepEqual(
    json.problems.map(({ tenant }) => tenant),
    ['heavy', LONG_NAME],
  );
  assert.match(wordsOf(json)[0], /p95 is [\d.]+ ms, \d+ times the limit of 1 ms\. Cause: its own /);
  assert.match(wordsOf(json)[1], /p99 is [\d.]+ ms, .* the limit of 3 ms\. Cause: neighbour /);
  assertTerminalOpensWith(wordsOf(json), 'simulate', 'twelve.yaml', '--no-what-if');
  return assertReadsEverywhere(file, { first: wordsOf(json), onPaper: calm.map(({ name }) => name) });
});

test('short kernels under time-slicing are not called by the name of another mode', () => {
  const { file, json } = run('short', [{ ...VICTIM, replicas: 3, arrivals: { poisson: '500/s' } }]);
  assert.equal(json.verdict.execution, 'kernel-exclusive');
  assert.doesNotMatch(cotenant('simulate', 'short.yaml').stdout, /kernel-exclusive/);
  return assertReadsEverywhere(file, {
    first: [/Sharing: time-slicing\. .*took turns between kernels/],
    atEachWidth: async (page) => assert.doesNotMatch(await page.innerText('main'), /kernel-exclusive/),
  });
});

test('the slowdown, the MIG size and the time slice stand beside the answer', async () => {
  const traced = {
    name: 'api',
    workload: { trace: resolve('tests/fixtures/h100/services/recommender.json.gz') },
  };
  for (const [name, tenant, more, first] of [
    ['mig', { ...VICTIM, mig: '1g.10gb' }, { sharing: 'mig' }, ['api on MIG 1g.10gb']],
    [
      'slow',
      traced,
      { gpu: 'l4', slowdown: 2.5, time_slice: 'short' },
      ['slowdown of 2.5×', 'the short time slice'],
    ],
  ]) {
    await assertReadsEverywhere(run(name, [tenant], { ...more, duration: '100ms' }).file, { first });
    assertTerminalOpensWith(first, 'simulate', `${name}.yaml`, '--no-what-if');
  }
});

test('a bad window shows, also where the whole run meets the SLO', async () => {
  const burst = { ...NEIGHBOUR, start: '30s', requests: 8 };
  const whole = run('windowed', [{ ...VICTIM, slo: { p99: '3ms', window: '2s' } }, burst], {
    duration: '60s',
  });
  await assertReadsEverywhere(whole.file, {
    first: [
      /in the 2 s from 0:00:\d\d into the run, p99 is/,
      'Cause: neighbour',
      whole.json.tenants[0].worst_window.text,
    ],
  });
  const times = Array.from({ length: 7200 }, (_, at) => at).concat(
    Array.from({ length: 40 }, (_, at) => 5000 + at / 1e5),
  );
  const log = write('day.csv', `time\n${times.sort((one, other) => one - other).join('\n')}\n`);
  const day = run('day', [{ ...VICTIM, arrivals: { trace: log, column: 'time' } }], { duration: undefined });
  assert.deepEqual([day.json.tenants[0].slo_met, day.json.tenants[0].worst_window.met], [true, false]);
  await assertReadsEverywhere(day.file, {
    first: [`Worst window of api: ${day.json.tenants[0].worst_window.text}`],
  });
});

test('a comparison leads with each failure and changed SLO, under names for what differs', async () => {
  const steady = { ...VICTIM, name: 'steady', slo: { p99: '20ms' }, request: [kernel('answer', '1ms')] };
  const large = { ...NEIGHBOUR, name: 'large', memory: '30GiB' };
  run('few', [
    VICTIM,
    steady,
    { ...large, replicas: 1, arrivals: { every: '2s' }, start: '900ms', request: [kernel('crunch', '1ms')] },
  ]);
  run('many', [VICTIM, steady, { ...large, replicas: 3 }]);
  const { file, json } = produce('compared', 'compare', 'few', 'many');
  const first = [
    'large ran out of memory only with 3 × large.',
    /api misses its SLO only with 3 × large: p99 is .* the limit of 3 ms\. Cause: large/,
  ];
  assert.doesNotMatch(json.headline, /differs most/);
  assertTerminalOpensWith(first, 'compare', 'few', 'many');
  await assertReadsEverywhere(file, {
    first,
    onPaper: ['steady', 'CPU cores'],
    atEachWidth: async (page) => {
      const [worst] = await rowsOf(page, 'Outcomes');
      assert.deepEqual(Object.keys(worst), ['name', 'Tenant', '1 × large', '3 × large']);
      assert.equal(worst.name, 'large');
      for (const tenant of json.tenants) {
        const rows = await rowsOf(page, tenant.name);
        for (const key of ['mean', 'p50', 'p95', 'p99', 'max']) {
          const [row, pair] = [rows.find(({ name }) => name === key), tenant[`${key}_us`]];
          assertShows(row['1 × large'], pair.a);
          assertShows(row['3 × large'], pair.b);
          if (pair.difference) assertShows(row.difference, pair.difference);
        }
      }
    },
  });
});

test('the sides of a comparison are named for the mode, the card, a tenant or the seed', async () => {
  const pair = scenario('pair', [VICTIM, NEIGHBOUR], { duration: '200ms' });
  produce('base', 'simulate', pair, '--no-what-if');
  for (const [labels, ...words] of [
    [['seed 1', 'seed 2'], pair, '--seed', '2'],
    [['base', 'other'], pair],
    [['2 × neighbour', 'no neighbour'], scenario('lone', [VICTIM])],
    [['time-slicing, pair', 'mps, twin'], scenario('twin', [VICTIM, NEIGHBOUR]), '--sharing', 'mps'],
    [['time-slicing', 'mps'], pair, '--sharing', 'mps'],
  ]) {
    produce('other', 'simulate', ...words, '--no-what-if');
    const { a, b } = JSON.parse(cotenant('compare', 'base', 'other', '--json').stdout);
    assert.deepEqual([a.label, b.label], labels);
  }
  produce('other', 'simulate', 'lone.yaml', '--gpu', 'l4', '--no-what-if');
  const { file, json } = produce('cards', 'compare', 'base', 'other');
  await assertReadsEverywhere(file, {
    first: [json.headline, 'Simulated, not checked on hardware'],
    atEachWidth: async (page) =>
      assert.equal((await rowsOf(page, 'neighbour'))[0][`${json.b.gpu}, no neighbour`], 'absent'),
  });
});

test('what release 0.1.0 stored opens whole, and no cause is made up for it', async () => {
  const pageOf = (stored) => {
    assert.equal(
      cotenant('report', resolve('tests/fixtures/released/0.1.0', stored), '--out', 'old.html').status,
      0,
    );
    return resolve(scratch, 'old.html');
  };
  await assertReadsEverywhere(pageOf('advised.json'), {
    first: ['p50 51.9 ms > 1 ms', 'Its slowest requests waited for', 'Run it again'],
    onPaper: ['own queue'],
    atEachWidth: async (page) => assert.doesNotMatch(await page.innerText('main'), /Caused by|Cause:/),
  });
  await assertReadsEverywhere(pageOf('result'), { onPaper: ['Timeline', 'Memory'] });
  await assertReadsEverywhere(pageOf('compared'), { first: ['SLO met'], onPaper: ['CPU cores'] });
});
