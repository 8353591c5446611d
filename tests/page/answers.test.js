// The pages of `size` and `plan` hold the decision on their first screen.
import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { test } from 'node:test';
import { LONG_NAME, assertHolds, assertReadsEverywhere } from './everywhere.js';
import { cotenant, kernel, produce, scenario, scratch, write } from './program.js';
import { rowsOf } from './reading.js';

const QUICK = ['--seeds', '2'];
const api = {
  name: 'api',
  arrivals: { poisson: '100/s' },
  slo: { p99: '12ms' },
  memory: '2GiB',
  request: [kernel('answer', '1ms')],
};
const busy = {
  ...api,
  arrivals: { poisson: '400/s' },
  slo: { p99: '40ms' },
  request: [{ cpu: '4ms' }, kernel('answer', '200us')],
};

/** What the charts write on their canvases, when they are drawn anew. */
function chartLabels(page) {
  return page.evaluate(async () => {
    const labels = [];
    const { fillText } = CanvasRenderingContext2D.prototype;
    CanvasRenderingContext2D.prototype.fillText = function (text, ...place) {
      labels.push(text);
      fillText.call(this, text, ...place);
    };
    dispatchEvent(new Event('themechange'));
    await new Promise((done) => requestAnimationFrame(done));
    CanvasRenderingContext2D.prototype.fillText = fillText;
    return labels.join('\n');
  });
}

/** Every chart has figures on it. */
async function assertNoChartIsBlank(page) {
  const counts = await page.evaluate(() =>
    [...document.querySelectorAll('#sizing-curve canvas')].map((canvas) => {
      const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
      copy.drawImage(canvas, 0, 0);
      const { data } = copy.getImageData(0, 0, canvas.width, canvas.height);
      const isColoured = (_, at) =>
        at % 4 === 0 && data[at + 3] > 200 && Math.abs(data[at] - data[at + 2]) > 60;
      return { title: canvas.closest('figure').innerText, coloured: data.filter(isColoured).length };
    }),
  );
  for (const { title, coloured } of counts) assert.ok(title.startsWith('Memory') || coloured > 5, title);
  return counts.length;
}

const visibleHeadings = async (page, label) =>
  (await page.locator(`table[aria-label="${label}"] thead th:visible`).allInnerTexts()).join('|');

test('a divided demand is answered with the count to deploy', () => {
  const { file, json } = produce(
    'divided',
    'size',
    scenario('divided', [busy]),
    '--divide',
    '--max-replicas',
    '9',
    ...QUICK,
  );
  const count = json.deploy_replicas;
  assert.ok(count > 1 && count < json.max_replicas);
  return assertReadsEverywhere(file, {
    first: [
      `Deploy ${count} replicas of api for its demand of 400/s`,
      `Replicas to deploy ${count}`,
      'Demand 400/s',
    ],
    atEachWidth: async (page) => {
      assert.equal(await page.innerText('.tile .value'), String(count));
      assertHolds(await chartLabels(page), [`deploy ${count}`], 'The charts');
      assert.match(await visibleHeadings(page, 'Sizing curve'), /Outcome\|Nearest SLO/);
    },
  });
});

test('the count to deploy goes before the most that may fit', () => {
  const { file, json } = produce(
    'marginal',
    'size',
    resolve('configs/how-many-replicas.yaml'),
    '--tenant',
    'api',
  );
  assert.ok(json.deploy_replicas < json.max_replicas);
  return assertReadsEverywhere(file, {
    first: [
      `Deploy ${json.deploy_replicas} replicas of api. With no margin for error: ${json.max_replicas} replicas`,
    ],
  });
});

test('where an H100 held fewer than predicted, its count is the answer', () => {
  assert.equal(
    cotenant('report', resolve('tests/fixtures/h100/verified-sizing.json'), '--out', 'verified.html').status,
    0,
  );
  return assertReadsEverywhere(resolve(scratch, 'verified.html'), {
    first: ['Replicas to deploy 6 measured on a GPU', 'Most, as predicted 7'],
    onPaper: ['p99 22.4 ms > 20 ms'],
    atEachWidth: async (page) => {
      assertHolds(await chartLabels(page), ['deploy 6'], 'The charts');
      assert.equal(await page.innerText('#verification .source'), 'Measured');
    },
  });
});

test('a demand that no count up to the cap carries names the cap', () => {
  const { file } = produce(
    'capped',
    'size',
    scenario('capped', [busy]),
    '--divide',
    '--max-replicas',
    '1',
    ...QUICK,
  );
  return assertReadsEverywhere(file, {
    first: ['No number of replicas of api up to 1 carries', 'raise --max-replicas'],
  });
});

test('a run and a comparison with two model errors for each tenant fit every width', async () => {
  const guessed = (name, latency) =>
    scenario(name, [
      { ...api, request: undefined, workload: { solo_latency: latency } },
      { ...api, name: 'other' },
    ]);
  const { file, json } = produce('guessed', 'simulate', guessed('guessed', '3ms'));
  assert.notEqual(json.tenants[0].model_error.toFixed(2), json.tenants[0].tail_model_error.toFixed(2));
  await assertReadsEverywhere(file, { onPaper: ['p95+'] });
  produce('slower', 'simulate', guessed('slower', '5ms'));
  await assertReadsEverywhere(produce('guesses', 'compare', 'guessed', 'slower').file, { onPaper: ['p95+'] });
});

test('for a divided demand, the best mode is the one that needs the fewest replicas', () => {
  const wide = { ...busy, request: [{ cpu: '500us' }, kernel('answer', '200us', { blocks: 2640 })] };
  const words = [
    'size',
    scenario('fewest', [wide]),
    '--divide',
    '--compare',
    '--max-replicas',
    '7',
    ...QUICK,
  ];
  const { file, json } = produce('fewest', ...words);
  const sure = json.comparison.modes.filter(
    ({ margin, deploy_replicas: count }) => count && margin !== 'missed',
  );
  const counts = sure.map((mode) => mode.deploy_replicas).toSorted((one, other) => one - other);
  assert.ok(counts[0] < counts.at(-1));
  for (const mode of json.comparison.modes)
    assert.equal(mode.best, sure.includes(mode) && mode.deploy_replicas === counts[0], mode.mode);
  return assertReadsEverywhere(file, {
    first: [new RegExp(`Best on h100: [^,]+, with ${counts[0]} replicas? of api for its demand of 400/s`)],
    atEachWidth: async (page) => {
      const rows = await rowsOf(page, 'Sharing modes');
      assert.deepEqual(
        rows.slice(0, counts.length).map((row) => Number(row.deploy)),
        counts,
      );
      assert.match(await visibleHeadings(page, 'Sharing modes'), /^Mode\|deploy\|/);
    },
  });
});

test('the best mode stands on top, also where nothing fits in the own one', () => {
  const small = { ...api, slo: { p99: '1500us' }, request: [kernel('answer', '200us', { blocks: 4 })] };
  const hog = { name: 'hog', memory: '2GiB', request: [kernel('crunch', '20ms', { blocks: 20 })] };
  const words = [
    'size',
    scenario('modes', [small, hog]),
    '--tenant',
    'api',
    '--against',
    'l4=2',
    '--max-replicas',
    '8',
    ...QUICK,
  ];
  const { file, json } = produce('modes', ...words);
  const amounts = json.comparison.modes
    .map((mode) => mode.max_replicas)
    .toSorted((one, other) => other - one);
  assert.ok(json.max_replicas === 0 && amounts[0] > 1);
  const terminal = cotenant(...words).stdout;
  assert.ok(
    terminal.includes(json.comparison.text) &&
      terminal.indexOf('Sharing modes') < terminal.indexOf('Not even one'),
  );
  assert.match(terminal, /does not isolate.*\n.*best\n/);
  return assertReadsEverywhere(file, {
    first: [/Best on h100: (mps|one-process)/, `${amounts[0]} replicas of api`, 'kernel slowdown 2×'],
    onPaper: [json.text, ...json.comparison.modes.map((mode) => mode.mode)],
    atEachWidth: async (page) => {
      assert.equal(await page.getAttribute('#answer', 'class'), 'good');
      const rows = await rowsOf(page, 'Sharing modes');
      assert.deepEqual(
        rows.map((row) => Number(row.replicas.replace('≥', ''))),
        amounts,
      );
    },
  });
});

test('what a sizing takes for granted stands beside it, and its limits are drawn', () => {
  const closed = {
    name: LONG_NAME,
    mig: '1g.20gb',
    memory: '2GiB',
    slo: { p99: '100ms', throughput: '10/s' },
    request: api.request,
  };
  const file = scenario('granted', [closed], { sharing: 'mig' });
  const sized = produce(
    'granted',
    'size',
    file,
    '--platform',
    'kubernetes',
    '--headroom',
    '20%',
    '--slowdown',
    '1.5',
    ...QUICK,
  );
  return assertReadsEverywhere(sized.file, {
    first: [LONG_NAME, 'mig 1g.20gb', 'platform kubernetes', '20% headroom', 'kernel slowdown 1.5×'],
    atEachWidth: async (page) =>
      assertHolds(
        await chartLabels(page),
        ['SLO 100 ms', 'with headroom 80 ms', 'SLO at least 10/s', 'with headroom 12.5/s'],
        'The charts',
      ),
  });
});

test('where nothing fits, the charts show by how much, or say why they cannot', async () => {
  const sized = (name, more) => produce(name, 'size', scenario(name, [{ ...api, ...more }]), ...QUICK).file;
  await assertReadsEverywhere(sized('far-too-slow', { slo: { p99: '10us' } }), {
    first: ['Not even one replica of api fits'],
    atEachWidth: async (page) => assert.equal(await assertNoChartIsBlank(page), 3),
  });
  await assertReadsEverywhere(sized('too-large', { memory: '100GiB' }), {
    first: ['runs out of memory'],
    onPaper: ['There is no curve to draw: a replica of api runs out of memory'],
    atEachWidth: async (page) => assert.equal(await assertNoChartIsBlank(page), 0),
  });
  await assertReadsEverywhere(sized('overloaded', { arrivals: { poisson: '30000/s' } }), {
    onPaper: ['Too many requests never finish, so the p99 has no figure'],
    atEachWidth: async (page) => assert.equal(await assertNoChartIsBlank(page), 2),
  });
});

test('on a node of several GPUs, every tenant has its curve', () => {
  const other = { ...api, name: 'other', arrivals: { poisson: '20/s' }, slo: { p99: '40ms' } };
  const words = ['--tenant', 'api', '--platform', 'kubernetes', '--gpus-per-node', '4', ...QUICK];
  const { file, json } = produce('large-node', 'size', scenario('large-node', [api, other]), ...words);
  for (const point of json.curve.filter(({ fits }) => fits))
    assert.deepEqual(
      point.tenants.map(({ name }) => name),
      ['api', 'other'],
    );
  return assertReadsEverywhere(file, {
    first: ['4 GPUs a node'],
    onPaper: ['api: p99 latency', 'other: p99 latency', 'api: throughput of each replica', 'worst mix'],
    atEachWidth: async (page) => assert.equal(await assertNoChartIsBlank(page), 4),
  });
});

test('a sizing names the worst window', () => {
  const windowed = { ...api, slo: { p50: '12ms', window: '1s' } };
  const { file, json } = produce(
    'windowed',
    'size',
    scenario('windowed', [windowed], { duration: '4s' }),
    ...QUICK,
  );
  return assertReadsEverywhere(file, {
    first: [json.curve[json.max_replicas - 1].tenants[0].worst_window.text],
  });
});

const service = (name, more) => ({
  ...api,
  name,
  arrivals: { poisson: '20/s' },
  slo: { p99: '50ms' },
  replicas: 1,
  ...more,
});

function fleet(name, services, more = {}) {
  const gpus = [
    { gpu: 'h100', price: 257367.5, per_node: 2 },
    { gpu: 'l4', price: 9000, slowdown: 3 },
  ];
  return write(`${name}.yaml`, { version: 1, duration: '1s', platform: 'hami', gpus, services, ...more });
}

test('a plan is a shopping list, with what cannot be placed on top', () => {
  const services = [
    service(LONG_NAME, { memory: '60GiB' }),
    service('small', { gpus: ['l4'] }),
    service('hopeless', { slo: { p99: '10us' } }),
  ];
  const planned = fleet('shopping', services, { headroom: '10%', spare: { nodes: 1, demand: '25%' } });
  const { file, json } = produce('shopping', 'plan', planned);
  const terminal = cotenant('plan', planned).stdout;
  assert.match(
    terminal,
    /25% spare demand[^]*No place for hopeless[^]*h100 +4 +2 +2 +2 +1,029,470[^]*lower bound/,
  );
  return assertReadsEverywhere(file, {
    first: [
      `No place for hopeless: ${json.services[2].impossible.text}`,
      '1,029,470',
      '18,000',
      '1,047,470',
      'platform hami',
      '10% headroom',
      '25% spare demand',
      'kernel slowdown 3×',
    ],
    onPaper: [LONG_NAME],
    atEachWidth: async (page) => {
      const rows = await rowsOf(page, 'Shopping list');
      assert.deepEqual(
        rows.map(({ GPUs, spare }) => [GPUs, spare]),
        [
          ['4', '2'],
          ['2', '1'],
          ['6', '3'],
        ],
      );
      assert.doesNotMatch(await page.innerText('main'), /\de\+\d/);
    },
  });
});

test('a plan names its MIG sizes, and is printed with every node', () => {
  const services = [service('many', { replicas: 64, keep_alone: true, memory: '15GiB' })];
  const { file, json } = produce(
    'many',
    'plan',
    fleet('many', services, { platform: 'kubernetes', gpus: [{ gpu: 'h100', sharing: 'mig' }] }),
  );
  assert.equal(json.placement.length, 64);
  return assertReadsEverywhere(file, {
    first: ['mig 1g.20gb'],
    onPaper: json.placement.map(({ name }) => `${name}: h100`),
  });
});

test('a replan shows its moves, and a comparison of plans what each cannot do', async () => {
  const both = (memory, ...more) => [service('a', { memory: '30GiB' }), service('b', { memory }), ...more];
  const one = { gpus: [{ gpu: 'h100', price: 31000 }] };
  produce('march', 'plan', fleet('march', both('30GiB'), one));
  const april = produce(
    'april',
    'plan',
    fleet('april', both('60GiB', service('hopeless', { memory: '99GiB' })), one),
    '--from',
    'march',
  );
  await assertReadsEverywhere(april.file, {
    first: ['The current placement does not hold. After 1 move', 'No place for hopeless'],
    onPaper: [april.json.current.faults[0].text, 'Then stop on'],
    atEachWidth: async (page) =>
      assert.equal((await rowsOf(page, 'Moves'))[0]['Start on'], april.json.moves[0].to),
  });
  await assertReadsEverywhere(produce('months', 'compare', 'march', 'april').file, {
    first: ['april: 2 GPUs at a cost of 62,000, but no place for hopeless', '+31,000'],
  });
});

test('a sizing and a plan of 0.1.0 read as well', async () => {
  for (const kind of ['sized', 'planned']) {
    const stored = resolve('tests/fixtures/released/0.1.0', kind);
    const file = `${kind}-of-0.1.0.html`;
    assert.equal(cotenant('report', stored, '--out', file).status, 0);
    await assertReadsEverywhere(resolve(scratch, file), {
      first: [JSON.parse(readFileSync(resolve(stored, 'summary.json'), 'utf8')).text],
      atEachWidth: async (page) => assert.doesNotMatch(await page.innerText('main'), /undefined|null|NaN/),
    });
  }
});
