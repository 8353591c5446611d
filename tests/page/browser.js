// Chromium, for the tests, the benchmark and the README's picture.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';

function chromiumProgram() {
  const candidates = ['chromium', 'chromium-browser', 'google-chrome'].flatMap((name) =>
    (process.env.PATH ?? '').split(delimiter).map((folder) => join(folder, name)),
  );
  const found = process.env.CHROMIUM ?? candidates.find(existsSync);
  if (!found) throw new Error('Chromium is not on the PATH; install it, or set CHROMIUM to its program');
  return found;
}

export function launchBrowser() {
  return chromium.launch({ executablePath: chromiumProgram(), args: ['--disable-gpu', '--disable-quic'] });
}

/** Waits until what has been asked of the page is on the screen. @param {import('playwright-core').Page} page */
export function painted(page) {
  return page.evaluate(() => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))));
}

/**
 * `problems` collects every error, dialog and request but that for the file itself.
 * @param {import('playwright-core').Browser} browser @param {string} file
 * @param {import('playwright-core').BrowserContextOptions & {section?: string}} options
 */
export async function openReport(browser, file, { section, ...options } = {}) {
  const page = await browser.newPage({ viewport: { width: 1280, height: 900 }, offline: true, ...options });
  page.setDefaultTimeout(120_000);
  const address = pathToFileURL(file).href;
  /** @type {string[]} */
  const problems = [];
  page.on('console', (message) => problems.push(`console: ${message.text()}`));
  page.on('pageerror', (error) => problems.push(`error: ${error.stack}`));
  page.on(
    'request',
    (request) => request.url().split('#')[0] !== address && problems.push(`request: ${request.url()}`),
  );
  page.on('dialog', (dialog) => {
    problems.push(`dialog: ${dialog.message()}`);
    return dialog.dismiss();
  });
  await page.goto(section ? `${address}#${section}` : address);
  await page.waitForSelector('footer', { state: 'attached' });
  await painted(page);
  return { page, problems };
}
