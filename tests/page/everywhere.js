// A report as it reaches people: on a desktop, on a phone and on paper.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { painted } from './browser.js';
import { visit } from './reading.js';

export const DESKTOP = { width: 1280, height: 720 };
export const PHONE = { width: 390, height: 844 };

/** 80 characters, with nowhere to break a line. */
export const LONG_NAME = 'recommendation_ranker_'.repeat(4).slice(0, 80);

/** The text that can be read without scrolling in any direction. */
export function textOnScreen(page) {
  return page.evaluate(() => {
    const range = document.createRange();
    const isInSight = (node) => {
      range.selectNode(node);
      const box = range.getBoundingClientRect();
      if (!node.parentElement.checkVisibility() || box.top < 0 || box.bottom > innerHeight) return false;
      for (let parent = node.parentElement; parent; parent = parent.parentElement) {
        const frame = parent.getBoundingClientRect();
        const clips = parent === document.body || getComputedStyle(parent).overflowX !== 'visible';
        if (clips && (box.left < frame.left - 1 || box.right > frame.right + 1)) return false;
      }
      return true;
    };
    const nodes = document.createTreeWalker(document.querySelector('main'), NodeFilter.SHOW_TEXT);
    const texts = [];
    while (nodes.nextNode()) if (isInSight(nodes.currentNode)) texts.push(nodes.currentNode.data);
    return texts.join(' ');
  });
}

/** What sticks out of its section, or must be scrolled sideways to be read. */
function overflowing(page) {
  return page.evaluate(() =>
    [document.documentElement, ...document.querySelectorAll('section, .scrolls, .tile, .node, figure')]
      .filter((part) => part.scrollWidth > part.clientWidth + 1)
      .map((part) => part.querySelector(':scope > table')?.ariaLabel ?? (part.id || part.tagName)),
  );
}

/** The PDF's own text, and how bright its first sheet is, from 0 to 1. */
export async function printed(page) {
  const input = await page.pdf({ format: 'A4', printBackground: true });
  const poppler = (tool, ...words) => execFileSync(tool, words, { input, maxBuffer: 1 << 28 });
  const greys = poppler('pdftoppm', '-gray', '-r', '10', '-l', '1', '-').subarray(20);
  return {
    text: String(poppler('pdftotext', '-raw', '-', '-')).replace(/[ﬀ-ﬄ]/g, (pair) => pair.normalize('NFKC')),
    brightness: greys.reduce((sum, grey) => sum + grey, 0) / greys.length / 255,
  };
}

/** A line may break anywhere in a string. A pattern sees each run of white space as one space. */
export function assertHolds(text, wanted, where) {
  const squeezed = (words) => words.replace(/\s+/g, '');
  const spaced = text.replace(/\s+/g, ' ');
  for (const part of wanted) {
    const found = part instanceof RegExp ? part.test(spaced) : squeezed(text).includes(squeezed(part));
    assert.ok(found, `${where} lacks "${part}". It has: ${spaced.slice(0, 3000)}`);
  }
}

/**
 * At both widths `first` is on the first screen, and nothing overflows sideways. Printed from the dark theme,
 * the page is light and holds `first`, `onPaper` and the name of every row and column. `atEachWidth` may check more.
 * @param {string} file
 * @param {{first?: (string | RegExp)[], onPaper?: (string | RegExp)[], atEachWidth?: Function}} wanted
 */
export function assertReadsEverywhere(file, { first = [], onPaper = [], atEachWidth }) {
  const read = async (page) => {
    for (const size of [DESKTOP, PHONE]) {
      await page.setViewportSize(size);
      await page.evaluate(() => scrollTo(0, 0));
      await painted(page);
      assertHolds(await textOnScreen(page), first, `The first screen at ${size.width} px`);
      assert.deepEqual(await overflowing(page), [], `too wide for ${size.width} px`);
      await atEachWidth?.(page, size);
    }
    const { text, brightness } = await printed(page);
    const names = await page.locator('.scrolls th').allTextContents();
    assertHolds(text, [...first, ...onPaper, ...names], 'The PDF');
    assert.ok(brightness > 0.8, `the PDF has a brightness of ${brightness}`);
  };
  return visit(file, read, { viewport: DESKTOP, colorScheme: 'dark' });
}
