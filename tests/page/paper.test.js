// What all kinds of page share: long names, phones, paper and links.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { LONG_NAME, PHONE, assertReadsEverywhere, textOnScreen } from './everywhere.js';
import { VICTIM, produce, scenario } from './program.js';
import { visit } from './reading.js';

const tenants = Array.from({ length: 14 }, (_, at) => ({
  ...VICTIM,
  name: at === 0 ? LONG_NAME : `service-${at}-x`,
  arrivals: { poisson: '30/s' },
}));
const crowd = produce('crowd', 'simulate', scenario('crowd', tenants));

test('a long name wraps, and paper has the chart of every tenant', () =>
  assertReadsEverywhere(crowd.file, {
    first: [LONG_NAME],
    onPaper: crowd.json.tenants.map(({ name, requests }) => `${name} ${requests} requests`),
  }));

test('a phone shows the deciding columns, and the others on request', () =>
  visit(
    crowd.file,
    async (page) => {
      const headings = page.getByRole('table', { name: 'Tenants' }).locator('thead th:visible');
      assert.deepEqual(await headings.allInnerTexts(), ['Tenant', 'Outcome', 'p99']);
      await page.getByRole('button', { name: 'More columns' }).first().click();
      assert.ok((await headings.allInnerTexts()).includes('GPU share'));
    },
    { viewport: PHONE },
  ));

test('a link to a section opens there, and so does the menu', async () => {
  for (const viewport of [undefined, PHONE]) {
    const follow = async (page) => {
      assert.match(await textOnScreen(page), /^Latency /);
      await page.getByRole('link', { name: 'Who delayed whom' }).click();
      assert.match(await textOnScreen(page), /^Who delayed whom /);
    };
    await visit(crowd.file, follow, { section: 'latency', ...(viewport && { viewport }) });
  }
});
