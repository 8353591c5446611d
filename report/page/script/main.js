// The files of this folder are joined into one script, in any order: nothing runs before the page has loaded.

/** @param {string} id @returns {unknown} */
function embeddedJson(id) {
  return JSON.parse(document.getElementById(id)?.textContent ?? 'null');
}

/** @param {Stored} stored @returns {Promise<Child[]>} */
async function sectionsOf(stored) {
  switch (stored.kind) {
    case 'result':
      return resultPage(stored, /** @type {Maybe<PackedTimeline>} */ (embeddedJson('timeline-data')));
    case 'sizing':
      return sizingPage(stored);
    case 'plan':
      return planPage(stored);
    case 'comparison':
      return comparisonPage(stored);
    case 'answer-comparison':
      return answerComparisonPage(stored);
  }
}

/** @param {Stored} stored */
function downloadButton(stored) {
  return button('Save as JSON', () => {
    const href = URL.createObjectURL(
      new Blob([JSON.stringify(stored, null, 2)], { type: 'application/json' }),
    );
    element('a', { href, download: 'summary.json' }).click();
  });
}

async function showPage() {
  const stored = /** @type {Stored} */ (embeddedJson('document-data'));
  const sections = await sectionsOf(stored).catch((error) => [
    element('h1', {}, 'This result cannot be shown.'),
    hint(`Its summary.json has been changed or is incomplete (${error}).`),
  ]);
  const main = element('main', {}, sections);
  const links = [...main.querySelectorAll('h2')].map((title) =>
    element('a', { href: `#${title.closest('section')?.id}` }, title.textContent),
  );
  document.body.append(
    element('nav', {}, element('strong', {}, 'cotenant'), links, themeButton()),
    main,
    element('footer', {}, `Made by ${stored.generator}. Charts by uPlot. `, downloadButton(stored)),
  );
  prepareForPrinting();
  dispatchEvent(new Event('fit'));
  // The browser looked for the linked section before it was made.
  document.getElementById(location.hash.slice(1))?.scrollIntoView();
  // The charts are painted in the next frame. bench/report reads the mark.
  requestAnimationFrame(() => requestAnimationFrame(() => performance.mark('usable')));
}

addEventListener('DOMContentLoaded', showPage);
