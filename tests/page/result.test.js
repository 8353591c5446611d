import assert from 'node:assert/strict';
import { test } from 'node:test';
import { painted } from './browser.js';
import { CHAT, HOSTILE, NEIGHBOUR, VICTIM, kernel, produce, read, scenario } from './program.js';
import {
  FIRST_COLOUR,
  SECOND_COLOUR,
  assertShows,
  figureIn,
  pixelsOf,
  rowsOf,
  visit,
  windowOf,
} from './reading.js';

const noisy = scenario('noisy', [VICTIM, NEIGHBOUR]);
const { file, json } = produce('noisy', 'simulate', noisy);
const press = (page, name) => page.getByRole('button', { name, exact: true }).click();

async function tipAt(page, section, share, y) {
  const area = page.locator(`${section} .u-over`);
  await area.hover({ position: { x: (await area.boundingBox()).width * share, y } });
  return page.innerText(`${section} .tip`);
}

test('the first screen gives the answer, its source and the GPU', () =>
  visit(file, async (page) => {
    assert.equal(await page.innerText('h1'), 'SLO missed by api. The main cause is neighbour.');
    assert.equal(
      await page.innerText('#answer .source'),
      json.checked_on_hardware ? 'Simulated' : 'Simulated, not checked on hardware',
    );
    assert.ok((await page.innerText('.facts')).includes(json.gpu.name));
    assert.match(await page.innerText('#verdict'), /^Sharing: time-slicing\. Replicas took turns in slices/);
    assert.match(await page.innerText('.problems'), /^api: p99 is .*\nCause: neighbour/);
    assert.ok(json.advice.length > 0);
    assert.deepEqual(
      await page.locator('.advice li').allInnerTexts(),
      json.advice.map(({ text }) => text),
    );
    const { y, height } = await page.getByRole('table', { name: 'Tenants' }).boundingBox();
    assert.ok(y + height < 700);
  }));

test('the figures are those of the JSON', () =>
  visit(file, async (page) => {
    const [tenants, memory] = [await rowsOf(page, 'Tenants'), await rowsOf(page, 'Memory')];
    const blames = {
      all: await rowsOf(page, 'Blame of all requests'),
      slowest: await rowsOf(page, 'Blame of the slowest 1%'),
    };
    json.tenants.forEach((tenant, at) => {
      assert.equal(tenants[at].name, tenant.name);
      for (const key of ['p50', 'p95', 'p99', 'max']) assertShows(tenants[at][key], tenant.latency_us[key]);
      for (const key of ['replicas', 'requests', 'unfinished']) assertShows(tenants[at][key], tenant[key]);
      assertShows(tenants[at].throughput, tenant.throughput_rps);
      assertShows(tenants[at]['GPU share'], tenant.gpu_share);
      assertShows(tenants[at].slowdown, tenant.alone.slowdown.p99);
      for (const key of ['contexts', 'allocated', 'total'])
        assertShows(memory[at][key], tenant.peak_memory_bytes[key]);
      for (const [which, rows] of Object.entries(blames)) {
        const blame = tenant.blame[which];
        const parts = {
          latency: 'latency_us',
          'own GPU work': 'own_gpu_us',
          'own host time': 'own_host_us',
          'own queue': 'queue_us',
          switches: 'switch_us',
        };
        for (const [heading, key] of Object.entries(parts)) assertShows(rows[at][heading], blame[key]);
        for (const { name } of json.tenants) {
          assertShows(
            rows[at][`waiting for ${name}`],
            blame.waiting_for.find((wait) => wait.tenant === name)?.us ?? 0,
          );
        }
      }
    });
    assert.match(tenants[0].Outcome, /^SLO missed p99 .* > 3 ms$/);
    assert.ok((await pixelsOf(page, '#latency', FIRST_COLOUR)) > 100);
  }));

test('the timeline zooms from the whole run to one switch', () =>
  visit(file, async (page) => {
    const whole = await windowOf(page);
    assert.ok(whole.from === 0 && whole.width >= 1e6);
    assert.ok((await pixelsOf(page, '#timeline', SECOND_COLOUR)) > 5000);

    const area = page.locator('#timeline .u-over');
    const { width } = await area.boundingBox();
    await area.hover({ position: { x: width / 4, y: 20 } });
    await page.mouse.down();
    await area.hover({ position: { x: width / 2, y: 20 } });
    await page.mouse.up();
    const dragged = await windowOf(page);
    for (const figure of [dragged.from, dragged.width])
      assert.ok(Math.abs(figure / whole.width - 0.25) < 0.01, JSON.stringify(dragged));

    await press(page, 'Next switch');
    const [title, who, time] = (await tipAt(page, '#timeline', 0.5, 3 * 42 + 12)).split('\n');
    assert.equal(title, 'Context switch');
    assert.match(who, /^(api|neighbour\[\d]) → (api|neighbour\[\d])$/);
    const length = figureIn(time).value;
    assert.ok(length > 50 && length <= 1.05 * json.verdict.switch_us, time);
    assert.ok(Math.abs((await windowOf(page)).width / length - 5) < 0.1);

    await area.dblclick();
    assert.deepEqual(await windowOf(page), whole);
  }));

test('the keyboard alone zooms, moves, reads the lanes and chooses a request', () =>
  visit(file, async (page) => {
    const tabTo = async (selector) => {
      for (let presses = 0; !(await page.locator(`${selector}:focus`).count()); presses++) {
        assert.ok(presses < 40, `Tab does not reach ${selector}`);
        await page.keyboard.press('Tab');
      }
    };
    const whole = await windowOf(page);
    await tabTo('#timeline .canvas');
    for (const key of ['+', '+', 'ArrowRight']) await page.keyboard.press(key);
    const zoomed = await windowOf(page);
    assert.ok(
      Math.abs(zoomed.width / whole.width - 0.25) < 0.01 &&
        Math.abs(zoomed.from / whole.width - 0.425) < 0.01,
    );
    for (const key of ['ArrowDown', 'ArrowDown']) await page.keyboard.press(key);
    assert.match(await page.innerText('#timeline .tip'), /^neighbour\[0] (on|waits for) the GPU.*crunch/s);
    await page.keyboard.press('0');
    assert.deepEqual(await windowOf(page), whole);
    await page.evaluate(() => document.querySelector('select').focus());
    await tabTo('.choices button');
    await page.keyboard.press('Enter');
    assert.match(await page.innerText('#chosen h3'), /^api: /);
  }));

test('choosing a slow request jumps to it and shows what ran in its place', () =>
  visit(file, async (page) => {
    const slow = json.tenants[0].slowest_requests[0];
    await page.locator('.choices button').first().click();
    const { from, width } = await windowOf(page);
    assert.ok(from <= slow.due_us && from + width >= slow.end_us && width < 2 * slow.latency_us);
    const parts = await rowsOf(page, 'Where its time went');
    assertShows(parts.find(({ name }) => name === 'waiting for neighbour').Time, slow.waiting_for[0].us);

    // An independent reckoning from trace.json.
    const events = JSON.parse(read('noisy', 'trace.json')).traceEvents;
    const [rival, ...others] = await rowsOf(page, 'What ran meanwhile');
    assert.deepEqual([rival.name, rival['Longest kernels'], others], ['neighbour 2 replicas', 'crunch', []]);
    const pids = events
      .filter((event) => event.name === 'process_name' && event.args.name.startsWith('neighbour'))
      .map(({ pid }) => pid);
    const overlaps = events
      .filter((event) => pids.includes(event.pid) && event.cat === 'slice')
      .map(({ ts, dur }) => Math.max(0, Math.min(ts + dur, slow.end_us) - Math.max(ts, slow.due_us)));
    assertShows(
      rival.Time,
      overlaps.reduce((sum, us) => sum + us),
    );

    assert.match(await tipAt(page, '#timeline', 0.5, 42 + 7), /^Request of neighbour\[0]/);
    await page.mouse.down();
    await page.mouse.up();
    assert.match(await page.innerText('#chosen h3'), /^neighbour\[0]: /);
  }));

test('a small scenario shows its blocks on the SMs', () => {
  const pair = ['left', 'right'].map((name) => ({
    name,
    requests: 1,
    request: [kernel(`${name}_kernel`, '10ms', { blocks: 66, threads: 1024 })],
  }));
  return visit(produce('pair', 'simulate', scenario('pair', pair, { sharing: 'mps' })).file, async (page) => {
    const [left, right] = [
      await pixelsOf(page, '#blocks-on-sms', FIRST_COLOUR),
      await pixelsOf(page, '#blocks-on-sms', SECOND_COLOUR),
    ];
    assert.ok(left > 50_000 && Math.abs(left / right - 1) < 0.05, `${left} and ${right} pixels`);
    assert.match(
      await tipAt(page, '#blocks-on-sms', 0.5, 2),
      /^SM 0\n(left|right): 1 block; (left|right)_kernel, 10 ms/,
    );
    assert.equal(await page.getByRole('button', { name: 'Next switch' }).count(), 0);
  });
});

test('light and dark follow the system and the button', () =>
  visit(
    file,
    async (page) => {
      const brightness = () =>
        page.evaluate(() => Number(getComputedStyle(document.body).backgroundColor.match(/\d+/)[0]));
      const lightGrid = [0xe2, 0xe5, 0xea];
      assert.ok((await brightness()) < 50 && (await pixelsOf(page, '#timeline', lightGrid)) === 0);
      await press(page, 'Light / dark');
      await painted(page);
      assert.ok((await brightness()) > 200 && (await pixelsOf(page, '#timeline', lightGrid)) > 1000);
    },
    { colorScheme: 'dark' },
  ));

test('every section says that a profile was never checked on hardware', () =>
  visit(produce('l4', 'simulate', noisy, '--gpu', 'l4').file, async (page) => {
    const sources = await page
      .locator('section')
      .evaluateAll((all) => all.map((section) => section.querySelector('.source')?.textContent));
    assert.ok(sources.length >= 5);
    assert.deepEqual(new Set(sources), new Set(['Simulated, not checked on hardware']));
  }));

test("users' text stays text", () => {
  const names = [HOSTILE, '=1+1', '<!--<script>', '__proto__'];
  const tenants = names.map((name) => ({
    ...VICTIM,
    name,
    slo: { p99: '100us' },
    arrivals: { think: '0s' },
    request: [kernel(name, '3ms')],
  }));
  return visit(
    produce('hostile', 'simulate', scenario('hostile', tenants, { name: HOSTILE, duration: '200ms' })).file,
    async (page) => {
      assert.equal(await page.title(), `${HOSTILE} · cotenant`);
      assert.deepEqual(
        (await rowsOf(page, 'Tenants')).map(({ name }) => name),
        names,
      );
      await page.selectOption('select', { label: '=1+1' });
      await page.locator('.choices button').first().click();
      assert.ok(
        (await rowsOf(page, 'What ran meanwhile')).some(
          (row) => row.name === HOSTILE && row['Longest kernels'] === HOSTILE,
        ),
      );
      assert.ok((await tipAt(page, '#timeline', 0.5, 20)).includes(HOSTILE));
      assert.equal(await page.locator('img').count(), 0);
      assert.equal(await page.locator('script').count(), 3);
      assert.doesNotMatch(read('hostile', 'requests.csv'), /(^|,)"?=1\+1/m);
    },
  );
});

test('a run in which nothing finishes, a crowd, and copies with allocations all have a page', async () => {
  const greedy = produce(
    'greedy',
    'simulate',
    scenario('greedy', [
      {
        ...VICTIM,
        memory: '30GiB',
        request: [{ alloc: { name: 'all', size: '70GiB' } }, kernel('never', '1ms')],
      },
    ]),
  );
  await visit(greedy.file, async (page) => {
    const [row] = await rowsOf(page, 'Tenants');
    assert.ok(
      row.p99 === '–' &&
        row.Outcome.startsWith(greedy.json.tenants[0].status) &&
        greedy.json.tenants[0].status !== 'ok',
    );
  });
  const crowd = Array.from({ length: 20 }, (_, at) => ({
    ...VICTIM,
    name: `t${at}`,
    memory: '1MiB',
    replicas: at === 0 ? 9 : 1,
    arrivals: { poisson: '30/s' },
  }));
  await visit(produce('crowd', 'simulate', scenario('crowd', crowd), '--no-what-if').file, async (page) => {
    assert.equal(await page.textContent('#timeline .labels .name'), 't0 × 9');
    assert.ok('all others' in (await rowsOf(page, 'Blame of all requests'))[0]);
    await press(page, 'Show all 20');
    assert.equal(await page.locator('#latency canvas').count(), 20);
  });
  const steps = [
    { alloc: { name: 'batch', size: '4GiB' } },
    { copy: { size: '1GiB', direction: 'to-device' } },
    kernel('use', '1ms'),
    { free: 'batch' },
  ];
  await visit(
    produce('copies', 'simulate', scenario('copies', [{ name: 'loader', requests: 1, request: steps }])).file,
    async (page) => {
      assert.match(await tipAt(page, '#timeline', 0.5, 36), /1 GiB to the device/);
      assert.ok((await pixelsOf(page, '#memory', FIRST_COLOUR)) > 100);
    },
  );
});

test('a timeline that was cut says so', () => {
  const many = scenario(
    'many',
    [{ name: 'busy', requests: 21, request: [kernel('tiny', '5us', { repeat: 10_000 })] }],
    { duration: '10s' },
  );
  return visit(produce('many', 'simulate', many, '--no-what-if').file, async (page) => {
    assert.match(
      await page.innerText('#timeline .notes'),
      /^The page keeps kernels up to .* into the run\. The figures cover the whole run\.$/,
    );
    assert.equal(await page.locator('#blocks-on-sms').count(), 0);
  });
});

test('expectations are listed with their outcomes', () => {
  const expect = [{ verdict: 'time-sliced' }, { verdict: 'concurrent' }];
  const expecting = produce('expecting', 'simulate', scenario('expecting', [NEIGHBOUR], { expect }));
  return visit(expecting.file, async (page) => {
    const rows = (await rowsOf(page, 'Expectations')).map((row) => [row.Outcome, row.Expected, row.Observed]);
    assert.deepEqual(
      rows,
      expecting.json.expectations.map(({ outcome, expected, observed }) => [outcome, expected, observed]),
    );
    assert.deepEqual(
      rows.map(([outcome]) => outcome),
      ['met', 'missed'],
    );
  });
});

test('an LLM server has its token times and its KV cache over the run', async () => {
  const chat = { ...CHAT, slo: { ttft: { p95: '200ms' } } };
  const run = produce('llm', 'simulate', scenario('llm', [chat, VICTIM], { duration: '10s' }));
  const [served] = run.json.tenants;
  await visit(run.file, async (page) => {
    const [row, ...others] = await rowsOf(page, 'LLM servers');
    assert.deepEqual(others, []);
    assertShows(row['TTFT p95'], served.ttft_us.p95);
    assertShows(row['ITL p50'], served.itl_us.p50);
    assertShows(row['KV cache tokens'], served.kv_cache_tokens);
    for (const what of ['time to first token', 'time between tokens', 'KV cache in use'])
      assert.ok((await pixelsOf(page, `[aria-label="chat: ${what} over time"]`, FIRST_COLOUR)) > 50, what);
    const packed = JSON.parse(read('llm', 'report-data.json')).tables.tokens;
    const most = await page.evaluate(`unpackTable(${JSON.stringify(packed)}).then((table) =>
      [table.longest_ttft, table.longest_itl, table.kv_tokens].map((column) => Math.max(...column)))`);
    assert.ok(Math.abs(most[0] / 1000 / served.ttft_us.max - 1) < 0.01);
    assert.ok(Math.abs(most[1] / 1000 / served.itl_us.max - 1) < 0.01);
    assert.ok(most[2] >= 550 && most[2] <= served.kv_cache_tokens);
  });
});
